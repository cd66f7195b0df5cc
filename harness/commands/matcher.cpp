#include "harness/commands/commands.hpp"

namespace guardfuzz {

// Not written yet.
std::unique_ptr<Command> make_matcher_command() { return nullptr; }

}  // namespace guardfuzz
