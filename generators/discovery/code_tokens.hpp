#pragma once

#include <vector>

#include "generators/discovery/literal.hpp"

namespace guardfuzz::discovery {

struct CodeToken {
  enum class Kind { name, symbol, string, regex };

  Kind kind = Kind::symbol;
  std::string text;  // a string's value
  std::size_t offset = 0;
  std::size_t line = 1;
  std::size_t indent = 0;  // of its line
  bool starts_line = false;
  bool loses_escapes = false;

  [[nodiscard]] bool is(std::string_view word) const { return kind < Kind::string && text == word; }
};

// Cuts Python, JavaScript, JSON or TOML into tokens, without comments. Strings that are written side by side
// or joined by "+" become one. Text that is not well formed gives what can be read of it.
std::vector<CodeToken> code_tokens(std::string_view text, Language language, std::size_t first_line);

}  // namespace guardfuzz::discovery
