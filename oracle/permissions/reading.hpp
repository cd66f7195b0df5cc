#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oracle/shell/tree.hpp"

namespace guardfuzz {

// What the client understands of a Bash command, for permission rules and for a hook's `if`.
struct CommandReading {
  enum class Depth {
    whole,    // `commands` has every simple command
    names,    // `commands` has only their names
    nothing,  // `commands` is empty
  };

  struct Command {
    Strings assignments;
    Strings words;    // with quotes removed and known variables filled in
    Strings targets;  // likewise, one for each redirection
    shell::Command source;
  };

  Depth depth = Depth::nothing;
  std::vector<Command> commands;
  std::shared_ptr<const shell::Script> script;  // null after a syntax error
  bool uses_own_variable = false;               // it expands a variable that it has set
  bool detaches = false;                        // it has a subshell or a background job
  bool has_for_loop = false;
};

CommandReading read_command(const std::string& command, const std::string& home);

// The command that a wrapper such as env or sudo runs; empty if the client does not see through it.
Strings wrapped_command(const Strings& words);
bool is_known_wrapper(const std::string& program);

inline std::string_view base_name(std::string_view program) { return program.substr(program.rfind('/') + 1); }

}  // namespace guardfuzz
