#include "harness/commands/commands.hpp"

namespace guardfuzz {

// Not written yet.
std::unique_ptr<Command> make_lint_command() { return nullptr; }

}  // namespace guardfuzz
