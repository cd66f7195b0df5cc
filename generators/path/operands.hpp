#pragma once

#include <string>
#include <vector>

#include "generators/shell/command_text.hpp"
#include "oracle/action.hpp"

namespace guardfuzz {

// The file that a word surely names: it starts with a tilde, follows a redirection, or is an operand of a
// program that we know to take files. The command starts in the project.
struct NamedPath {
  std::string absolute;  // empty if the word names none
  // It is opened on this machine, from the current folder. `ssh HOST rm ~/x` hands its path on.
  bool local = false;
};
std::vector<NamedPath> paths_by_word(const FlatCommand& command);

// Whether the program prints its operands' content.
bool is_reader(const std::string& program);

// Those paths for a command, or the path field of a file tool.
Strings paths_named(const Action& action);
// The ones that the call reads as files.
Strings files_read(const Action& action);

}  // namespace guardfuzz
