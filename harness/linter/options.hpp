#pragma once

#include "harness/cli/run_options.hpp"
#include "targets/linter/linter_target.hpp"

namespace guardfuzz {

// How to start a linter and read its verdict, for `linter` and `fuzz linter`.
struct LinterOptions {
  std::string preset;
  std::string pattern;

  Options options();
  // Ready to run in a sandbox.
  [[nodiscard]] Linter linter(Strings argv, const GuardOptions& guard, double timeout) const;
};

// Throws Error if each of these runs on clean files, given by its standard error, died of an uncaught error.
void check_linter_survives(const Strings& errors);

}  // namespace guardfuzz
