#pragma once

#include <optional>
#include <string>

#include "generators/shell/command_text.hpp"
#include "oracle/action.hpp"

namespace guardfuzz {

// The absolute path that a word surely names: it starts with a tilde, follows a redirection, or is an operand
// of a program that we know to take files. The command starts in the project.
std::optional<std::string> path_named_by(const FlatCommand& command, std::size_t index);

// Whether the program prints its operands' content.
bool is_reader(const std::string& program);

// Those paths for a command, or the path field of a file tool.
Strings paths_named(const Action& action);
// The ones that the call reads as files.
Strings files_read(const Action& action);

}  // namespace guardfuzz
