#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/place.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

enum class Language { python, javascript, shell, data, other };  // TypeScript counts as JavaScript

// One of the guard's scripts, or a file of rules that it loads.
struct SourceFile {
  std::string path;  // as reports name it
  Language language = Language::other;
  std::string text;
};

// By the file's name or, failing that, its first line.
Language language_of(const std::string& path, std::string_view text);

}  // namespace guardfuzz

namespace guardfuzz::discovery {

enum class Syntax { unknown, plain, glob, regex, basic_regex };

// Whose regular expressions: those of grep and bash, or those of Python and JavaScript.
enum class Engine { unknown, posix, perl_like };

// Stands in a literal's text for a part that is filled in at run time.
constexpr char hole = '\x1A';

// A piece of text in a guard's source, which may be a rule.
struct Literal {
  enum class Role {
    member,     // of a list or table
    condition,  // the input is tested against it on the spot
    value,      // of a variable or an argument
    message,    // meant for a person
    key         // names a field
  };

  std::string text;
  SourcePlace place;
  Role role = Role::value;
  Syntax syntax = Syntax::unknown;
  Engine engine = Engine::unknown;
  std::string name;        // of the list, variable or key that holds it
  std::string family;      // the same for literals that play one part, such as a table's column
  std::size_t record = 0;  // the same for the literals of one row or statement in a file
  std::size_t depth = 0;   // how deeply its statement is nested
  bool stops = false;      // the code that it guards looks like a refusal
  // It was written with escapes, such as \b, that its language takes for itself before any pattern is made.
  bool loses_escapes = false;
};

// Every literal of the file, in order, each with a known syntax.
std::vector<Literal> literals_of(const SourceFile& file);

// The readers behind it. They leave the file's name out, and number lines from `first_line`.
std::vector<Literal> code_literals(std::string_view text, Language language, std::size_t first_line = 1);
std::vector<Literal> shell_literals(std::string_view text, std::size_t first_line = 1);
std::vector<Literal> outline_literals(std::string_view text);  // YAML, front matter, or a rule on each line

// How grep reads these arguments.
struct GrepUse {
  std::vector<std::size_t> patterns;  // their positions
  Syntax syntax = Syntax::basic_regex;
  Engine engine = Engine::posix;
  bool names_files = false;
};
GrepUse read_grep(const Strings& arguments);

// Whether code or a name speaks of refusing a call, and whether a name speaks of letting one pass.
bool speaks_of_refusal(std::string_view text);
bool announces_refusal(std::string_view function);  // by its name, as deny() or log_block() do
bool speaks_of_exemption(std::string_view name);

}  // namespace guardfuzz::discovery
