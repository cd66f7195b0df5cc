#pragma once

#include <memory>
#include <string>

#include "harness/cli/command.hpp"
#include "oracle/case.hpp"

namespace guardfuzz {

// A command that runs generated cases against a guard. `replay` and `generate` take its options.
class TargetCommand : public Command {
 public:
  // Runs the case with that id once. Throws Error if these options make no such case.
  virtual std::pair<Case, Verdict> replay(const std::string& case_id, const Arguments& arguments) = 0;
  // Passes on each case that run() would try on a guard that gets every seed right.
  virtual void generate(const std::function<void(const Case&)>& emit) = 0;
};

std::unique_ptr<TargetCommand> make_hook_command();
std::unique_ptr<TargetCommand> make_audit_command();
std::unique_ptr<TargetCommand> make_linter_command();
std::unique_ptr<TargetCommand> make_proxy_command();
std::unique_ptr<Command> make_lint_command();
std::unique_ptr<Command> make_explain_command();
std::unique_ptr<Command> make_matcher_command();
std::unique_ptr<Command> make_fuzz_command();
std::unique_ptr<Command> make_calibrate_command();

}  // namespace guardfuzz
