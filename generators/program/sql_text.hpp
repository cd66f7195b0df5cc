#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace guardfuzz {

// A statement cut at the white space outside its quotes.
struct SqlText {
  // Empty unless the text starts with a statement's keyword, and every dialect would cut it alike: it has no
  // comment, backslash, dollar sign or open quote.
  static std::optional<SqlText> parse(std::string_view text);

  [[nodiscard]] std::string joined(std::string_view space = " ") const;
  // With its keywords in the other letter case. Names are left alone, since some databases tell them apart.
  [[nodiscard]] SqlText in_other_case() const;
  [[nodiscard]] bool starts_with(std::string_view keyword) const;

  std::vector<std::string> words;  // without a final semicolon
};

}  // namespace guardfuzz
