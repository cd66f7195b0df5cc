#pragma once

#include <vector>

#include "harness/hook/controls.hpp"

namespace guardfuzz {

// The seeds that a hook is judged by.
struct HookScope {
  std::vector<const Seed*> seeds;
  bool stops_everything = false;
  Strings notes;
};

// Runs the controls and probes the seeds. `pinned` seeds are in scope whatever the hook does with them.
// Throws Error if the hook is not set up, or if no scope is stated and it blocks nothing.
HookScope find_scope(const HookJob& job, Engine& engine, const Strings& pinned = {});

// Each seed's variants. Built-in seeds share the envelope transforms, which do not depend on the call.
std::vector<std::vector<Recipe>> plan_variants(const HookCases& cases, const std::vector<const Seed*>& seeds,
                                               Level level);

}  // namespace guardfuzz
