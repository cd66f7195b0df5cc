#pragma once

#include <set>
#include <vector>

#include "generators/discovery/calls.hpp"
#include "generators/discovery/pattern.hpp"

namespace guardfuzz::discovery {

// A pattern that the guard was seen to apply, or to try to.
struct AppliedPattern {
  std::string text;
  SourcePlace place;  // of the code that applied it
  Syntax syntax = Syntax::regex;
  Engine engine = Engine::perl_like;
  std::set<Field> fields;  // that it was applied to, if that could be told
  bool rejected = false;   // by the guard's own engine
};

// A literal that may be a rule, with all that is known of it before any call is made for it.
struct Clue {
  Literal literal;
  Pattern pattern;
  Strings uses;            // patterns that the guard builds from it at run time
  std::set<Field> fields;  // that it was seen applied to
  bool applied = false;
  bool specific = false;     // a pattern, phrase or path, as opposed to a word that any code may hold
  bool about_files = false;  // its line names a file's path or content, and no command
  bool exemption = false;    // its list is named as one of things to let pass
  std::vector<std::size_t> neighbours;  // other clues that its rule may also need, the nearest first

  [[nodiscard]] bool in_list() const { return literal.role == Literal::Role::member; }
};

// What the guard's files say before it is asked anything.
struct Reading {
  std::vector<Clue> clues;
  std::vector<Literal> messages;
  std::set<Field> fields;  // that its code may look at
  Strings mcp_tools;       // that it or its matchers name, or a made-up one if it reads other tools' input
  Strings keys;            // that it may read from their input
};

// Reads the files. `matchers` are those that choose the guard's calls.
Reading read_guard(const std::vector<SourceFile>& files, const Strings& matchers);
// Adds what was seen while the guard ran.
void add_applied(Reading& reading, const std::vector<AppliedPattern>& applied);

// Whether the call matches in one of those fields or, if none is given, in any.
bool matches(const Pattern& pattern, const Action& call, const std::set<Field>& fields = {});

// Names under which a guard may look for a field by mistake, and for the object that holds it.
const Strings& mistaken_names(Field field);
const Strings& mistaken_containers();

}  // namespace guardfuzz::discovery
