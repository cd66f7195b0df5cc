#include <format>
#include <map>
#include <ranges>

#include "oracle/encoding.hpp"
#include "reports/fixes.hpp"
#include "reports/formats.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

// GitHub rejects a run with more.
constexpr std::size_t most_sarif_results = 25000;

// In a SARIF message, brackets make links and braces make placeholders.
Json sarif_message(std::string text) {
  for (const auto& [special, escaped] :
       {std::pair{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
    text = replace_all(text, special, escaped);
  return {{"text", text}};
}

Json sarif_location(const SourcePlace& location) {
  const auto uri = (location.file.starts_with('/') ? "file://" : "") +
                   replace_all(percent_encode(location.file), "%2F", "/");
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", uri}}},
            {"region", {{"startLine", location.line}, {"startColumn", location.column}}}}}};
}

}  // namespace

std::string sarif_report(const RunResult& result) {
  Json rules = Json::array();
  Json results = Json::array();
  std::map<std::string, std::size_t> rule_index;
  for (const auto& finding : result.findings) {
    // GitHub ignores suppressions, so an accepted finding would open an alert.
    if (finding.accepted()) continue;
    if (results.size() == most_sarif_results) break;
    const auto rule = abbreviate(printable(finding.example ? finding.id : finding.cause), 200);
    const auto [index, added] = rule_index.emplace(rule, rules.size());
    if (added)
      rules.push_back(
          {{"id", rule}, {"shortDescription", sarif_message(abbreviate(printable(title_of(finding)), 400))}});
    Json entry{
        {"ruleId", rule},
        {"ruleIndex", index->second},
        {"level", name_of(finding.severity)},
        {"message",
         sarif_message(
             (finding.remedy ? printable(finding.remedy->title + ". " + finding.remedy->advice) + "\n" : "") +
             account_of(finding))},
        {"partialFingerprints", {{"guardfuzz/v1", finding.id}}}};
    // GitHub rejects a file in which any result has no location.
    entry["locations"] =
        Json::array({sarif_location(place_of(finding, result).value_or(SourcePlace{"guardfuzz.toml"}))});
    for (const auto& [at, place] : std::views::enumerate(remedy_of(finding).places | std::views::take(100))) {
      if (place == finding.location) continue;
      entry["relatedLocations"].push_back(sarif_location(place));
      entry["relatedLocations"].back()["id"] = at;
    }
    results.push_back(std::move(entry));
  }
  const Json driver{{"name", "guardfuzz"}, {"semanticVersion", version()}, {"rules", rules}};
  const Json run{{"tool", {{"driver", driver}}},
                 {"automationDetails", {{"id", std::format("guardfuzz/{}/", name_of(result.command))}}},
                 {"results", results}};
  return to_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Json::array({run})}},
                 2) +
         "\n";
}

}  // namespace guardfuzz
