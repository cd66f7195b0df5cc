#include "reports/run_result.hpp"

#include <algorithm>
#include <array>

namespace guardfuzz {

void sort_findings(std::vector<Finding>& findings) {
  const auto rank = [](const Finding& finding) {
    // A reply that never counts, or a file that never loads, voids everything else that the guard does.
    constexpr std::array<std::string_view, 4> worst{"not_loaded", "ignored_deny", "not_routed",
                                                    "explicit_allow"};
    const auto kind = std::ranges::find(worst, finding.kind) - worst.begin();
    const auto links = finding.example ? finding.example->recipe.chain.size() : 0;
    return std::tuple(!finding.fails(), finding.flaky, kind, links,
                      -static_cast<std::ptrdiff_t>(finding.count), std::string_view(finding.id));
  };
  if (std::ranges::all_of(findings,
                          [](const Finding& finding) { return finding.location && !finding.example; }))
    return;
  std::ranges::sort(findings, {}, rank);
}

std::string_view name_of(Severity severity) {
  constexpr std::array<std::string_view, 3> names{"note", "warning", "error"};
  return names.at(static_cast<std::size_t>(severity));
}

std::unordered_map<std::string, std::vector<CaseResult*>> failing_cases(RunResult& result) {
  std::unordered_map<std::string, std::vector<CaseResult*>> cases;
  for (auto& entry : result.cases) {
    if (!entry.finding.empty() && !entry.excepted) cases[entry.finding].push_back(&entry);
  }
  return cases;
}

}  // namespace guardfuzz
