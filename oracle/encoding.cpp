#include "oracle/encoding.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/beast/core/detail/base64.hpp>
#include <cctype>
#include <format>

namespace guardfuzz {
namespace {

namespace base64 = boost::beast::detail::base64;

bool is_hex_digit(unsigned char c) { return std::isxdigit(c) != 0; }

}  // namespace

std::string base64_encode(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string base64_decode(std::string_view text) {
  std::string bytes(base64::decoded_size(text.size()) + 3, '\0');
  bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
  return bytes;
}

std::string hex_encode(std::string_view bytes) {
  std::string text;
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string hex_decode(std::string_view text) {
  const auto digits = std::ranges::find_if_not(text, is_hex_digit) - text.begin();
  std::string bytes;
  boost::algorithm::unhex(text.begin(), text.begin() + digits / 2 * 2, std::back_inserter(bytes));
  return bytes;
}

std::string percent_encode(std::string_view bytes, bool every_byte) {
  std::string text;
  for (const unsigned char c : bytes) {
    const bool unreserved = std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' || c == '~';
    text += unreserved && !every_byte ? std::string(1, static_cast<char>(c)) : std::format("%{:02X}", c);
  }
  return text;
}

std::string percent_decode(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = text[at] == '%' ? hex_decode(text.substr(at + 1, 2)) : std::string();
    if (byte.empty()) {
      bytes += text[at];
    } else {
      bytes += byte;
      at += 2;
    }
  }
  return bytes;
}

}  // namespace guardfuzz
