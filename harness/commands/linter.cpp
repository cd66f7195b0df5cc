#include "harness/commands/commands.hpp"

namespace guardfuzz {

// Not written yet.
std::unique_ptr<TargetCommand> make_linter_command() { return nullptr; }

}  // namespace guardfuzz
