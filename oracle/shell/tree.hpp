#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/text.hpp"

namespace guardfuzz::shell {

// How deep substitutions, expansions and compound commands may nest. Deeper text is a syntax error.
inline constexpr int nesting_limit = 100;

struct Pipeline;
struct Word;
using Script = std::vector<Pipeline>;

// A stretch of a word with one meaning.
struct Part {
  enum class Kind { text, parameter, command, process_input, process_output, arithmetic, array };

  Kind kind = Kind::text;
  bool quoted = false;
  char prefix = 0;              // the '#' of ${#x} or the '!' of ${!x}
  std::string text;             // text with its escapes decoded, or a parameter's name
  std::string operation;        // of a parameter: ":-", "##", "//", "^^", ":" and so on
  std::vector<Word> subscript;  // of a parameter: none or one
  std::vector<Word> operands;   // of the operation; an arithmetic expression; an array's elements
  Script script;                // of $(...), `...`, <(...) and >(...)
};

struct Word {
  std::string text;  // as written
  std::vector<Part> parts;
};

struct Redirection {
  std::string descriptor;  // "2", "{name}" or ""
  std::string operation;   // "<", ">>", "<<-", "&>" and so on
  Word target;
  std::shared_ptr<Word> document;  // the body, for "<<" and "<<-"
};

struct Command {
  enum class Kind {
    simple,      // assignments, words
    group,       // one body
    subshell,    // one body
    branch,      // if: conditions and bodies in turn, then the else body if there is one
    while_loop,  // condition, body
    until_loop,  // condition, body
    for_loop,    // for and select: name, words, body; `for ((...))` has no name
    choice,      // case: one word, and a list of patterns for each body
    function,    // name, body
    test,        // [[ ]] and (( )): words
  };

  Kind kind = Kind::simple;
  std::string text;  // of a simple command, as written, without here-document bodies
  std::string name;
  std::vector<Word> assignments;
  std::vector<Word> words;
  std::vector<Redirection> redirections;
  std::vector<Script> bodies;
  std::vector<std::vector<Word>> patterns;
};

struct Pipeline {
  enum class Condition { always, after_success, after_failure };

  Condition condition = Condition::always;
  bool negated = false;
  bool background = false;  // set on the last pipeline before the "&"
  std::vector<Command> commands;
};

struct SyntaxError {
  std::string message;
  std::size_t offset = 0;
  bool too_deep = false;  // past our limit; bash itself may accept the text
};

struct Parsed {
  Script script;  // after an error, the complete lines before it, which bash still runs
  std::optional<SyntaxError> error;
};

// Reads bash, with extended globs on. Time and memory are linear in the text.
Parsed parse(std::string_view text);

// The word's value once quotes are removed, unless it depends on an expansion, tilde, brace or glob.
std::optional<std::string> literal_value(const Word& word);

// The text of a word that is one unquoted stretch, as reserved words are; otherwise "".
std::string_view bare_text(const Word& word);

// NAME=VALUE, NAME+=VALUE or NAME[SUBSCRIPT]=VALUE.
struct Assignment {
  std::string name;
  std::optional<Word> subscript;
  bool appends = false;
  Word value;
};
std::optional<Assignment> as_assignment(const Word& word);

struct SimpleCommand {
  std::string text;     // as written, with its assignments and redirections
  Strings assignments;  // as written
  Strings words;        // each word's literal value or, if it has none, the word as written
};

// Every simple command, wherever it is nested, each before those in its own substitutions.
std::vector<const Command*> simple_commands_in(const Script& script);
// The same for a text. Empty after a syntax error.
std::optional<std::vector<SimpleCommand>> simple_commands(std::string_view text);

}  // namespace guardfuzz::shell
