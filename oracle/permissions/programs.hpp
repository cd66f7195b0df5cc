#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/permissions/patterns.hpp"

// What the client knows about programs, which is not all that is true of them.
namespace guardfuzz::permissions {

// Whether it runs with no prompt. `has_pattern` says that the shell may turn one of its words into several.
bool is_read_only(const Strings& words, bool has_pattern);
// Whether acceptEdits lets it change files in the working folders.
bool is_plain_edit(const Strings& words);
// Whether it runs commands in a way that no allow rule with a * and no sandbox approves.
bool hides_a_command(const Strings& words);
// Shells, interpreters and launchers: a rule that allows one allows anything.
bool runs_any_code(std::string_view program);
// Whether the pattern matches any use of such a program.
bool admits_any_command(const CommandPattern& pattern);
// Whether NAME=VALUE may stand before an allowed command.
bool is_harmless_assignment(std::string_view assignment);

struct FileOperand {
  std::string name;
  bool read = false;
  bool written = false;
};
// The files that the client sees a command name.
std::vector<FileOperand> file_operands(const Strings& words);

// The words that are no options. Each option in `valued`, a list separated by spaces, takes the next word.
Strings operands_of(const Strings& words, std::string_view valued = "");

}  // namespace guardfuzz::permissions
