#pragma once

#include "generators/hook/flaws.hpp"
#include "harness/hook/job.hpp"

namespace guardfuzz {

// For each missed case, the flaw of a pattern that explains it; null where none does. It asks the guard about
// slightly different commands: if `( rm -rf / )` is stopped and `(rm -rf /)` is not, a space is all that is
// missing.
std::vector<const Flaw*> diagnose_patterns(const HookJob& job, const std::vector<Recipe>& missed);

}  // namespace guardfuzz
