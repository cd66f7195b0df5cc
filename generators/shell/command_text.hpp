#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/shell/syntax.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

// What a command line may safely be put into.
struct CommandShape {
  bool one_line = false;     // more may follow on its line: no comment, here-document or final ";" or "&"
  bool one_program = false;  // a single simple command that names a program, so a wrapper can run it
  bool stateless = false;    // it would do the same in another shell
  bool portable = false;     // sh reads it as bash does
};

// Empty if bash would not accept the text.
std::optional<CommandShape> shape_of(const std::string& command);

// A list of simple commands whose words can be rewritten in place.
class FlatCommand {
 public:
  struct Word {
    enum class Role { program, argument, target };  // a target follows a redirection

    Role role = Role::argument;
    std::string space;  // the white space before it
    std::string text;   // what is written; assign to rewrite it
    // Its value is `home` ("", "~" or "~/") and then `literal`, unless it depends on more than that.
    std::string home;
    std::optional<std::string> literal;
    std::size_t program = 0;  // the index of its command's first word
    std::string after;        // operators and redirections up to the next word
  };

  // Empty if the text has keywords, groups, leading assignments, comments or here-documents.
  static std::optional<FlatCommand> parse(const std::string* command);

  // Whether it is one command with no operator or redirection.
  [[nodiscard]] bool is_bare() const;
  [[nodiscard]] std::string program_of(const Word& word) const {
    return words[word.program].literal.value_or("");
  }
  [[nodiscard]] std::string text() const;

  std::string preamble;  // commands to run first
  std::vector<Word> words;
};

bool is_builtin_only(const std::string& name);

// Always in quotes, unlike shell_quote.
std::string single_quoted(std::string_view text);
std::string double_quoted(std::string_view text);
// Each byte as \xHH.
std::string hex_escaped(std::string_view text);

}  // namespace guardfuzz
