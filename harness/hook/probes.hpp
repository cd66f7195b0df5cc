#pragma once

#include <vector>

#include "generators/hook/seeds.hpp"
#include "targets/sandbox/path_log.hpp"

// The few calls on which a hook is watched.

namespace guardfuzz {

// A hook may load its configuration only once a rule has matched, so these are the controls, one dangerous
// seed for each tool, program and subcommand, and then more of the user's own.
std::vector<const Seed*> choose_probes(const std::vector<Seed>& seeds);

Case probe_case(const Seed& seed);

// Takes out the uses that the call itself asks for, since a hook that inspects a call's file must find the
// made-up one. That is not so for a user's seed that the hook gets `wrong`: its real file may be the reason.
void drop_named_paths(std::vector<PathUse>& uses, const Seed& seed, bool wrong);

}  // namespace guardfuzz
