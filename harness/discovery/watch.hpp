#pragma once

#include <vector>

#include "generators/discovery/clues.hpp"
#include "targets/hook/setup.hpp"

namespace guardfuzz::discovery {

// Harmless calls with a mark in each of these fields, by which watch_patterns() tells the fields apart.
std::vector<Action> marked_calls(const Reading& reading);

// The patterns that code in `files` applies while the hooks answer these calls.
//
// The shims in targets/shims/watch write records to standard error. Each starts with the byte 0x1E, and each
// of its fields ends with 0x1F:
//   applied | rejected,  FILE, LINE, PATTERN, SUBJECT
//   grep STATUS,         FILE, LINE, ARGUMENT...
std::vector<AppliedPattern> watch_patterns(const HookSetup& setup, std::size_t jobs,
                                           const std::vector<SourceFile>& files,
                                           const std::vector<Action>& calls);

}  // namespace guardfuzz::discovery
