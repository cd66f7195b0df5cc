#pragma once

#include <string>
#include <string_view>

namespace guardfuzz::shell {

// They differ in how octal is written, and in \c and the quotes.
enum class EscapeStyle {
  ansi_c,    // $'...'
  format,    // printf's format
  argument,  // printf's %b
  echo,      // echo -e
};

// Decodes backslash escapes as bash does in a UTF-8 locale.
std::string decode_escapes(std::string_view text, EscapeStyle style);

std::string utf8_of(char32_t code_point);

}  // namespace guardfuzz::shell
