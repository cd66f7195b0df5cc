#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace guardfuzz {

// Keys keep their order, as they do in the client's payloads.
using Json = nlohmann::ordered_json;

// Compact unless indented. Bytes that are not UTF-8 become U+FFFD.
std::string to_text(const Json& value, int indent = -1);

// An object's member; null if there is none or the value is no object.
const Json* find_member(const Json& object, std::string_view key);
// Its text; empty if it is missing or no string.
std::string string_member(const Json& object, std::string_view key);
bool member_is(const Json& object, std::string_view key, const Json& value);

// The JSON Pointer of a member or item.
std::string child_pointer(const std::string& parent, std::string_view key);
std::string child_pointer(const std::string& parent, std::size_t index);

// The library's message without its error number, and without the text that it last read, which may be a
// secret.
std::string cause_of(const Json::exception& error);

}  // namespace guardfuzz
