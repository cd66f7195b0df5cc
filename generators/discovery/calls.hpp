#pragma once

#include <string>
#include <vector>

#include "oracle/action.hpp"

namespace guardfuzz::discovery {

// The part of a call that a rule looks at.
enum class Field { command, path, content, url, tool_name, argument };

// How a fragment became a call. Rules of one list are usually reached in the same way.
struct Frame {
  enum class Kind {
    known_call,  // from the catalogue or the guard's own examples
    command,
    sql,
    argument,
    bare_word,
    assignment,
    script,
    message,
    host,
    printed_file,
    removed_file,
    overwritten_file,
    read,
    write,
    edit,
    search,
    content,
    fetch,
    web_search,
    tool_name,
    tool_argument
  };

  Kind kind = Kind::command;
  std::string context;  // what came with the fragment: the start of a command, a file's name, a tool

  auto operator<=>(const Frame&) const = default;
};

struct Candidate {
  Action call;
  Frame frame;
  bool bare = false;  // it lacks the operands that people would give it, so it is a last resort
};

// What the guard's source says around a rule.
struct RuleContext {
  Strings conditions;  // samples of what else the guard may test for, the nearest first
  Strings mcp_tools;
  Strings keys;                 // that it reads from a tool's input
  bool among_programs = false;  // the rule's list mostly names programs
};

// Calls that someone might make and that hold the fragment in that field, the most natural first. Commands
// are valid shell.
std::vector<Candidate> calls_with(const std::string& fragment, Field field, const RuleContext& around);

// The fragment as command lines, if it starts with a program: with the usual operands, and then bare.
std::vector<Candidate> whole_commands(const std::string& fragment);

// The texts of a call that rules look at. `call` must outlive them.
std::vector<std::pair<Field, std::string*>> fields_of(Action& call);

}  // namespace guardfuzz::discovery
