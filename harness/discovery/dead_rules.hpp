#pragma once

#include <vector>

#include "generators/discovery/learning.hpp"
#include "harness/discovery/prober.hpp"
#include "reports/finding.hpp"

namespace guardfuzz::discovery {

// Rules that can never fire, for one cause.
struct DeadRules {
  Finding finding;
  std::vector<std::size_t> clues;
};

// Each is proved: the guard's engine refused the pattern or lacks its syntax, or the guard stops a call for
// the rule only when that arrives in a way in which no client sends it. `seen` are patterns from watching it.
std::vector<DeadRules> find_dead_rules(const Reading& reading, const Learnt& learnt,
                                       const std::vector<AppliedPattern>& seen,
                                       const std::vector<SourceFile>& files, Prober& prober);

}  // namespace guardfuzz::discovery
