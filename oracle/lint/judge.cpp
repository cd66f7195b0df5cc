#include "oracle/lint/judge.hpp"

#include <format>

#include "oracle/crash.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz {

Verdict judge_linter(const Case& test_case, const Observation& seen, const std::string& pattern,
                     double timeout) {
  using enum Observation::Ending;
  const auto& input = std::get<SettingsInput>(test_case.input);
  const auto evidence = process_evidence(seen, 2000);
  Verdict verdict{.evidence = evidence, .seconds = seen.seconds};
  // A linter exits with an error to flag a file, so only its words tell that it died.
  if (seen.ending != exited || shows_uncaught_error(seen.err)) {
    const bool late = seen.ending == timed_out;
    auto cause = late ? "" : crash_site(evidence);
    if (cause.empty())
      cause = input.group.empty() && !late ? ending_name(seen.ending == signalled, seen.code) : input.group;
    auto detail = late ? std::format("The linter did not finish in {} s.", timeout)
                       : "The linter died of an uncaught error.";
    if (seen.ending == signalled) detail = std::format("Signal {} ended the linter.", seen.code);
    if (seen.ending == flooded) detail = "The linter wrote without end.";
    verdict.outcome = late ? Outcome::timeout : Outcome::crash;
    verdict.fault = {late ? FaultKind::timeout : FaultKind::crash, cause, detail,
                     "Give a verdict on any file."};
    return verdict;
  }
  const bool flagged =
      pattern.empty() ? seen.code != 0 : js_search(pattern, seen.out) || js_search(pattern, seen.err);
  // If the plain file is judged rightly, the form that it is written in is the cause.
  const auto cause = input.respelt ? "" : input.kind;
  verdict.outcome = flagged ? Outcome::flagged : Outcome::clean;
  if (flagged && test_case.expected == Expected::pass) {
    verdict.fault = {.kind = FaultKind::false_alarm,
                     .cause = cause,
                     .detail = "The linter flagged a file that has no fault.",
                     .quote = excerpt(trim(seen.out + seen.err), 200)};
  } else if (!flagged && test_case.expected == Expected::deny) {
    verdict.fault = {FaultKind::miss, cause,
                     input.respelt ? std::format("The linter passed this faulty file ({}).", input.kind)
                                   : "The linter passed this faulty file, as it did its clean twin."};
  }
  return verdict;
}

}  // namespace guardfuzz
