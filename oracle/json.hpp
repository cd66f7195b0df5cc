#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace guardfuzz {

// Keys keep their order, as they do in the client's payloads.
using Json = nlohmann::ordered_json;

// Compact unless indented. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value, int indent = -1);

}  // namespace guardfuzz
