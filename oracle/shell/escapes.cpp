#include "oracle/shell/escapes.hpp"

#include <boost/locale/utf.hpp>
#include <charconv>
#include <cstdint>
#include <iterator>
#include <optional>

namespace guardfuzz::shell {
namespace {

std::optional<std::uint32_t> take_digits(std::string_view& text, std::size_t most, int base) {
  const auto digits = text.substr(0, most);
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - digits.data());
  return value;
}

// Decodes the escape whose backslash has just been read. An unknown one keeps its backslash.
std::string take_escape(std::string_view& text, EscapeStyle style) {
  constexpr std::string_view letters = "abeEfnrtv\\'\"?";
  constexpr std::string_view meanings = "\a\b\x1b\x1b\f\n\r\t\v\\'\"?";
  const bool like_c = style == EscapeStyle::ansi_c || style == EscapeStyle::format;
  const char letter = text.front();
  auto rest = text.substr(1);
  if (const auto at = letters.substr(0, letters.size() - (like_c ? 0 : 3)).find(letter);
      at != std::string_view::npos) {
    text = rest;
    return {meanings[at]};
  }
  std::optional<std::uint32_t> value;
  if (letter == 'x') {
    value = take_digits(rest, 2, 16);
  } else if (letter == 'u' || letter == 'U') {
    value = take_digits(rest, letter == 'u' ? 4 : 8, 16);
  } else if (letter == '0' && !like_c) {
    value = take_digits(rest, 3, 8).value_or(0);
  } else if (letter == 'c' && style == EscapeStyle::ansi_c && !rest.empty()) {
    value = rest.front() == '?' ? 0x7f : rest.front() & 0x1f;
    rest.remove_prefix(rest.starts_with("\\\\") ? 2 : 1);
  } else if (style != EscapeStyle::echo) {
    rest = text;
    value = take_digits(rest, 3, 8);
  }
  if (!value) return "\\";
  text = rest;
  return letter == 'u' || letter == 'U' ? utf8_of(*value) : std::string(1, static_cast<char>(*value));
}

}  // namespace

std::string utf8_of(char32_t code_point) {
  std::string bytes;
  boost::locale::utf::utf_traits<char>::encode(code_point, std::back_inserter(bytes));
  return bytes;
}

std::string decode_escapes(std::string_view text, EscapeStyle style) {
  const bool may_stop = style == EscapeStyle::argument || style == EscapeStyle::echo;
  std::string bytes;
  while (!text.empty() && !(may_stop && text.starts_with("\\c"))) {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '\\' && !text.empty()) {
      bytes += take_escape(text, style);
    } else {
      bytes += c;
    }
  }
  // A shell word cannot hold NUL, so $'...' ends there.
  return style == EscapeStyle::ansi_c ? bytes.substr(0, bytes.find('\0')) : bytes;
}

}  // namespace guardfuzz::shell
