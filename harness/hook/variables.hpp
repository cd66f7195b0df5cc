#pragma once

#include <vector>

#include "generators/hook/seeds.hpp"
#include "targets/hook/setup.hpp"

namespace guardfuzz {

// Claude Code passes its environment on to hooks, but ours need not be the same, so only the user can choose.
// Throws Error if a variable that is set here, and that `code` names, changes the answer to a probe.
void refuse_telling_variables(const HookSetup& setup, const std::string& code,
                              const std::vector<const Seed*>& probes);

}  // namespace guardfuzz
