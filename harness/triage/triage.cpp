#include "harness/triage/triage.hpp"

namespace guardfuzz {

Confirmation repeat(const Verdict& failure, const std::function<Verdict()>& rerun, int times) {
  Confirmation seen;
  for (int left = failure.timed_out() ? 1 : times; left > 0 && !(seen.flaky && seen.again); --left) {
    if (auto verdict = rerun(); fails_alike(verdict, failure)) {
      seen.again = std::move(verdict);
    } else {
      seen.flaky = true;
    }
  }
  return seen;
}

Finding finding_of(Case example, Verdict verdict, bool flaky, const std::string& cause,
                   const std::string& hint) {
  if (verdict.fault->cause.empty()) verdict.fault->cause = cause;
  if (verdict.fault->hint.empty()) verdict.fault->hint = hint;
  Finding finding(std::move(example), std::move(verdict));
  finding.flaky = flaky;
  return finding;
}

void blame_chance(Fault& fault) {
  fault.cause = "unstable";
  fault.hint =
      "The guard answers the same case differently from run to run; look for a race, a clock or a random "
      "choice.";
}

}  // namespace guardfuzz
