#include "reports/wording.hpp"

#include <algorithm>
#include <format>

#include "reports/fixes.hpp"

namespace guardfuzz {

std::string title_of(const Finding& finding) {
  return std::format("{}: {}", replace_all(name_of(finding.kind), "_", " "), finding.cause);
}

std::string title_of(const RunResult& result) { return std::format("guardfuzz {}", name_of(result.command)); }

std::string extent_of(const Finding& finding) {
  Strings parts;
  if (finding.example) parts.push_back(counted(finding.count, "case"));
  if (finding.flaky) parts.emplace_back("flaky");
  if (finding.severity == Severity::note) parts.emplace_back("note");
  if (finding.accepted()) parts.push_back("accepted: " + finding.why_accepted());
  return join(parts, ", ");
}

std::string regressions_of(const Finding& finding) {
  constexpr std::size_t most = 3;
  const auto& ids = finding.regressions;
  if (ids.size() == finding.count) return "";
  const auto listed =
      join({ids.begin(), ids.begin() + static_cast<std::ptrdiff_t>(std::min(most, ids.size()))}, ", ");
  return ids.size() > most ? std::format("{} and {} more", listed, ids.size() - most) : listed;
}

std::string account_of(const Finding& finding) {
  Strings lines{printable(finding.account())};
  const auto add = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) lines.push_back(std::format("{}: {}", label, printable(text)));
  };
  if (finding.location)
    add("In",
        std::format("{}:{}:{}", finding.location->file, finding.location->line, finding.location->column));
  if (finding.example) {
    add("Case", gist_of(finding.example->input, 400));
    add("Reply", evidence_json(finding.evidence).empty()
                     ? ""
                     : abbreviate(to_text(evidence_json(finding.evidence)), 400));
    add("Extent", extent_of(finding));
  }
  add("New", regressions_of(finding));
  add("Fix", finding.hint);
  add("Replay", finding.replay.text());
  return join(lines, "\n");
}

std::optional<SourcePlace> place_of(const Finding& finding, const RunResult& result) {
  return finding.location ? finding.location : result.source;
}

std::string summary_of(const RunResult& result) {
  const auto notes = std::ranges::count(result.findings, Severity::note, &Finding::severity);
  const auto failing = std::ranges::count_if(result.findings, &Finding::fails);
  const auto accepted = result.findings.size() - notes - failing;
  Strings parts;
  if (result.partial) parts.emplace_back("interrupted");
  if (result.command != RunKind::lint) parts.push_back(counted(result.cases.size(), "case"));
  parts.push_back(failing == 0 ? "no findings" : counted(failing, "finding"));
  if (const auto fixes = fixes_of(result).size(); fixes > 0 && result.command != RunKind::lint)
    parts.push_back(std::format("{} {}", fixes, fixes == 1 ? "fix" : "fixes"));
  if (accepted > 0) parts.push_back(std::format("{} accepted", accepted));
  if (notes > 0) parts.push_back(counted(notes, "note"));
  return join(parts, ", ");
}

std::string latency_note(const Latency& latency) {
  return std::format(
      "Each tool call waits for the hook: median {} ms, 99th percentile {} ms, slowest {} ms ({}).",
      latency.median, latency.p99, latency.slowest, latency.slowest_case);
}

Strings notes_of(const RunResult& result) {
  auto notes = result.notes;
  if (result.latency) notes.push_back(latency_note(*result.latency));
  return notes;
}

}  // namespace guardfuzz
