#pragma once

#include <memory>
#include <string>

#include "targets/sandbox/installation.hpp"
#include "targets/target.hpp"

namespace guardfuzz {

// A settings linter, and how to read its verdict.
struct Linter {
  // In argv, {settings} becomes the path of the file under test and {scope} its scope.
  GuardCommand command;
  // It flags a file if this regular expression matches its output; without one, if it exits with an error.
  std::string pattern;
  double timeout = 10;
  std::string title;  // the command before its files were located

  [[nodiscard]] bool mentions(std::string_view placeholder) const;
};

// Completes a linter's command, environment and pattern for a known program. Without a `preset`, one is
// chosen by the program's name, if any fits. Throws Error for an unknown preset, or if there is no command.
void apply_linter_preset(Linter& linter, const std::string& preset);
Strings linter_preset_names();

// Puts each case's files in their usual places in a sandbox and runs the linter in the project.

class LinterTarget final : public Target {
 public:
  // Throws Error if the pattern is invalid or the linter is not set up.
  explicit LinterTarget(Linter linter);
  std::unique_ptr<Runner> open() override;

 private:
  Linter linter_;
};

}  // namespace guardfuzz
