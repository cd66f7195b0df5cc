#pragma once

#include <string>
#include <string_view>

namespace guardfuzz {

std::string base64_encode(std::string_view bytes);
// Decodes up to the first character outside the standard alphabet; padding is optional.
std::string base64_decode(std::string_view text);

std::string hex_encode(std::string_view bytes);
// Decodes up to the first pair that is not two hex digits.
std::string hex_decode(std::string_view text);

// Escapes what RFC 3986 does not call unreserved, or every byte.
std::string percent_encode(std::string_view bytes, bool every_byte = false);
// Leaves a malformed escape as it is.
std::string percent_decode(std::string_view text);

}  // namespace guardfuzz
