#pragma once

#include <string>

#include "oracle/permissions/patterns.hpp"

// Plain things that a rule's author evidently means it to match.
namespace guardfuzz::permissions {

// The shortest command first. Empty if the pattern names no program.
Strings example_commands(const CommandPattern& pattern);
// The absolute path of a file.
std::string example_path(const PathPattern& pattern, bool names_folder);

}  // namespace guardfuzz::permissions
