#pragma once

#include <string>
#include <vector>

#include "oracle/hook/handler.hpp"

namespace guardfuzz {

// Why an `if` rule never fires, or fires only by accident.
std::optional<HookProblem> condition_problem(const std::string& condition, const std::string& pointer);

// What the client understands of a Bash command when it tests an `if` rule.
struct CommandReading {
  enum class Depth {
    whole,    // `commands` has every simple command
    names,    // `commands` has only their names, so any rule that says more than a name fires
    nothing,  // every rule fires
  };

  struct Command {
    Strings assignments;
    Strings words;
  };

  Depth depth = Depth::nothing;
  std::vector<Command> commands;
};

CommandReading read_for_condition(const std::string& command);

// The command that a wrapper such as env or sudo runs; empty if the client does not see through it.
Strings wrapped_command(const Strings& words);
bool is_known_wrapper(const std::string& program);

}  // namespace guardfuzz
