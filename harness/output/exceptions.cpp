#include "harness/output/exceptions.hpp"

#include <algorithm>
#include <format>

#include "reports/fixes.hpp"

namespace guardfuzz {
namespace {

// Such a cause is only the smallest of its cases, so an exception for it says nothing of the others.
bool has_cause_from_shrinking(const Finding& finding, const RunResult& result) {
  return finding.example && result.command != RunKind::fuzz &&
         ("+" + finding.example->recipe.id() + "+").contains("+" + finding.cause + "+");
}

// Returns whether it applies to the finding, or to any of its cases.
bool apply_exception(const Exception& exception, Finding& finding, std::vector<CaseResult*>& cases,
                     const RunResult& result) {
  const auto covers = [&](const CaseResult* entry) {
    return finding.example && exception.covers(entry->recipe(), finding.kind);
  };
  const bool by_name = (cases.empty() || !has_cause_from_shrinking(finding, result)) &&
                       (exception.matches(finding.id) || exception.matches(finding.cause));
  const bool by_fix =
      exception.pattern.starts_with("fix:") && exception.matches("fix:" + remedy_of(finding).id);
  if (by_name || by_fix || (!cases.empty() && std::ranges::all_of(cases, covers))) {
    finding.acceptance = Acceptance::exception;
    finding.exception = exception.reason;
    return true;
  }
  const auto taken = std::erase_if(cases, [&](CaseResult* entry) { return entry->excepted = covers(entry); });
  finding.count -= taken;
  if (taken > 0 && exception.covers(finding.example->recipe, finding.kind))
    finding.replay.switch_to(cases.front()->id);
  return taken > 0;
}

}  // namespace

void apply_exceptions(RunResult& result, const OutputOptions& output) {
  auto cases = failing_cases(result);
  for (const auto& exception : output.exceptions) {
    bool used = false;
    for (auto& finding : result.findings) {
      if (!finding.accepted()) used |= apply_exception(exception, finding, cases[finding.id], result);
    }
    if (!used && result.shards == 1 && !result.partial)
      result.notes.push_back(
          std::format("The exception {} matches no finding and can go.", exception.pattern));
  }
}

}  // namespace guardfuzz
