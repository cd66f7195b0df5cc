#include "reports/finding.hpp"

#include <algorithm>
#include <array>

namespace guardfuzz {

std::string Replay::text() const {
  const auto quoted = [](const std::string& word) {
    if (printable(word) == word) return shell_quote(word);
    std::string escaped;
    for (const unsigned char c : word) {
      const bool plain = c >= ' ' && c < 0x7F && c != '\'' && c != '\\' && c != '!';
      escaped += plain       ? std::string(1, static_cast<char>(c))
                 : c == '\n' ? "\\n"
                             : std::format("\\x{:02x}", c);
    }
    return "$'" + escaped + "'";
  };
  return join(mapped(words, quoted), " ");
}

Finding::Finding(Fault fault, std::optional<SourcePlace> place)
    : Fault(std::move(fault)), id(std::format("{}:{}", name_of(kind), cause)), location(std::move(place)) {}

Finding::Finding(Case smallest, Verdict verdict) : Finding(std::move(*verdict.fault)) {
  example_size = smallest.size();
  example = std::move(smallest);
  outcome = verdict.outcome;
  against = verdict.against;
  evidence = std::move(verdict.evidence);
}

std::string Finding::why_accepted() const {
  if (acceptance == Acceptance::baseline) return "baseline";
  return acceptance == Acceptance::newer_than_baseline ? "new cases, not yet adopted" : exception;
}

void sort_findings(std::vector<Finding>& findings) {
  const auto rank = [](const Finding& finding) {
    // A reply that never counts, or a file that never loads, voids everything else that the guard does.
    constexpr std::array worst{FaultKind::not_loaded, FaultKind::ignored_deny, FaultKind::not_routed,
                               FaultKind::explicit_allow, FaultKind::gives_way};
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

}  // namespace guardfuzz
