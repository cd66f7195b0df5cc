#pragma once

#include "reports/run_result.hpp"

namespace guardfuzz {

// One change to the guard, with all that it would clear.
struct Fix : Remedy {
  std::vector<const Finding*> findings;  // the plainest first

  [[nodiscard]] const Finding& plainest() const { return *findings.front(); }
};

// The finding's own, or else one made from its kind and hint.
Remedy remedy_of(const Finding& finding);
Urgency urgency_of(FaultKind kind);

// The most important first. Each finding that fails the run is in exactly one. They point into `result`.
std::vector<Fix> fixes_of(const RunResult& result);

// "a, b and 3 more".
std::string first_of(Strings items, std::size_t most);
// "guard.py:3, 7, rules.yaml:12 and 5 more".
std::string places_of(const Fix& fix, std::size_t most);
// "miss: shell.bash-c, shell.subshell and 3 more (41 cases)".
std::string findings_of(const Fix& fix, std::size_t most);
// All about it, a printable line each.
std::string account_of(const Fix& fix);

}  // namespace guardfuzz
