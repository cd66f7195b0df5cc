// One page that needs nothing else. Its script builds the view from JSON and sets only textContent.

#include <array>
#include <map>
#include <utility>

#include "corpus/embedded.hpp"
#include "reports/fixes.hpp"
#include "reports/formats.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

// Numbers names in the order in which they first come.
class NameList {
 public:
  std::size_t number_of(const std::string& name) {
    const auto [entry, added] = numbers_.emplace(name, names.size());
    if (added) names.push_back(name);
    return entry->second;
  }

  Strings names;

 private:
  std::map<std::string, std::size_t> numbers_;
};

Json page_finding(const Finding& finding) {
  const auto shortened = [](const Json& value) { return abbreviate(to_text(value, 2), 20000); };
  Json shown{{"title", title_of(finding)},
             {"extent", extent_of(finding)},
             {"kind", name_of(finding.kind)},
             {"fails", finding.fails()},
             {"result", finding.account()}};
  if (finding.location) shown["place"] = finding.location->text();
  shown["new"] = regressions_of(finding);
  shown["fix"] = finding.hint;
  if (finding.example) {
    shown.update({{"case", printable(gist_of(finding.example->input, 300))},
                  {"payload", shortened(input_json(finding.example->input))},
                  {"reply", shortened(evidence_json(finding.evidence))},
                  {"replay", finding.replay.text()}});
  }
  return shown;
}

Json page_fix(const Fix& fix) {
  const auto& shown = fix.plainest();
  return {{"title", fix.title},
          {"in", places_of(fix, 40)},
          {"case", shown.example ? printable(gist_of(shown.example->input, 300)) : ""},
          {"result", shown.account()},
          {"fix", fix.advice},
          {"clears", findings_of(fix, 40)},
          {"replay", shown.replay.text()}};
}

// Of a long file, only the lines near a rule.
Json page_source(const ShownSource& source) {
  constexpr std::size_t most_whole = 120;
  constexpr std::size_t context = 2;
  constexpr std::array states{"untested", "holding", "leaking"};
  const auto lines = split(replace_all(source.text, "\r\n", "\n"), '\n');
  Json rows = Json::array();
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const auto next = source.marks.lower_bound(number - std::min(number, context));
    if (lines.size() > most_whole && (next == source.marks.end() || next->first > number + context)) continue;
    Json row{{"line", number}, {"text", abbreviate(lines[number - 1], 400)}};
    if (const auto mark = source.marks.find(number); mark != source.marks.end())
      row.update({{"state", states.at(std::to_underlying(mark->second.state))},
                  {"stopped", mapped(mark->second.stopped, printable)},
                  {"missed", mapped(mark->second.missed, printable)}});
    rows.push_back(std::move(row));
  }
  return {{"path", source.path}, {"rows", std::move(rows)}};
}

}  // namespace

std::string html_report(const RunResult& result) {
  Json findings = Json::array();
  NameList finding_ids;
  finding_ids.number_of("");
  for (const auto& finding : result.findings) {
    findings.push_back(page_finding(finding));
    finding_ids.number_of(finding.id);
  }
  NameList seeds;
  NameList transforms;
  NameList answers;
  // Five numbers a case: its transform, seed, answer, finding counted from 1, and whether it is excepted.
  std::vector<std::size_t> cells;
  for (const auto& entry : result.cases) {
    const auto chain = entry.transforms();
    cells.insert(cells.end(), {transforms.number_of(chain.empty()         ? "(seed)"
                                                    : chain.contains("+") ? "(several)"
                                                                          : chain),
                               seeds.number_of(entry.seed),
                               answers.number_of(std::format("expected {}, got {}", name_of(entry.expected),
                                                             outcome_text(entry.outcome, entry.against))),
                               finding_ids.number_of(entry.finding), entry.excepted ? 1U : 0U});
  }
  const Json data{{"title", title_of(result)},
                  {"guard", result.guard},
                  {"summary", summary_of(result)},
                  {"notes", notes_of(result)},
                  {"fixes", mapped(fixes_of(result), page_fix)},
                  {"sources", mapped(result.sources, page_source)},
                  {"findings", findings},
                  {"seeds", seeds.names},
                  {"transforms", transforms.names},
                  {"answers", answers.names},
                  {"cells", result.command == RunKind::lint ? Json::array() : Json(cells)}};
  auto page = replace_all(embedded_file("reports/assets/report.html"), "{style}",
                          embedded_file("reports/assets/report.css"));
  page = replace_all(page, "{script}", embedded_file("reports/assets/report.js"));
  return replace_all(page, "{report-data}",
                     replace_all(replace_all(to_text(data), "<", "\\u003c"), ">", "\\u003e"));
}

}  // namespace guardfuzz
