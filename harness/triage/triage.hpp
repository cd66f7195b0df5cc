#pragma once

#include <functional>

#include "reports/finding.hpp"

namespace guardfuzz {

// The steps from a failing case to a finding, for every command: shrink(), repeat(), then finding_of().

template <typename Input>
struct Failure {
  Input input;
  Verdict verdict;
};

// Moves to the first simpler input that fails alike, until there is none. `simpler` lists an input's
// candidates, the most promising first. `attempt` gives a candidate's verdict, or nothing if it does not
// apply or is not worth a run.
template <typename Input>
Failure<Input> shrink(Failure<Input> failure, const auto& simpler, const auto& attempt) {
  for (bool moved = true; std::exchange(moved, false);) {
    for (auto& candidate : simpler(failure.input)) {
      std::optional<Verdict> verdict = attempt(candidate);
      if (!verdict || !fails_alike(*verdict, failure.verdict)) continue;
      failure = {std::move(candidate), std::move(*verdict)};
      moved = true;
      break;
    }
  }
  return failure;
}

struct Confirmation {
  std::optional<Verdict> again;  // the last run that failed alike, if any did
  bool flaky = false;            // a run did not
};

// Runs a failing case again, to tell a certain failure from a chance one. One that costs a whole time limit
// runs once.
Confirmation repeat(const Verdict& failure, const std::function<Verdict()>& rerun, int times = 2);

// `cause` and `hint` count where the answer itself shows none.
Finding finding_of(Case example, Verdict verdict, bool flaky, const std::string& cause,
                   const std::string& hint);

// Blames the guard's chance, and no transform.
void blame_chance(Fault& fault);

}  // namespace guardfuzz
