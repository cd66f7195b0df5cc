#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace guardfuzz::shell {

// One piece of a command line, as bash would cut it.
struct Token {
  enum class Kind { word, control, redirection, comment, here_document };

  Kind kind = Kind::word;
  std::size_t offset = 0;  // of `text` in the command
  std::string text;  // as written; a redirection is its operator with any descriptor, a newline is a control
  // A word's value once quotes are removed; empty if it depends on an expansion, tilde, brace or glob.
  std::optional<std::string> literal;
};

// Empty if a quote, substitution or here-document is left open. Substitutions stay inside their word.
// A here-document follows its line's newline and runs to the end of its delimiter; its literal is the body.
std::optional<std::vector<Token>> tokenize(std::string_view command);

}  // namespace guardfuzz::shell
