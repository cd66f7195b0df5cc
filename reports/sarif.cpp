#include <format>
#include <map>

#include "oracle/encoding.hpp"
#include "reports/formats.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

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
    const auto rule = printable(finding.example ? finding.id : finding.cause);
    const auto [index, added] = rule_index.emplace(rule, rules.size());
    if (added)
      rules.push_back({{"id", rule}, {"shortDescription", sarif_message(printable(title_of(finding)))}});
    Json entry{{"ruleId", rule},
               {"ruleIndex", index->second},
               {"level", name_of(finding.severity)},
               {"message", sarif_message(account_of(finding))},
               {"partialFingerprints", {{"guardfuzz/v1", finding.id}}}};
    if (const auto location = place_of(finding, result))
      entry["locations"] = Json::array({sarif_location(*location)});
    if (finding.accepted())
      entry["suppressions"] =
          Json::array({{{"kind", "external"}, {"justification", finding.why_accepted()}}});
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
