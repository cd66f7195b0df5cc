#include <algorithm>

#include "reports/formats.hpp"

namespace guardfuzz {
namespace {

Json location_json(const Location& location) {
  return {{"file", location.file}, {"line", location.line}, {"column", location.column}};
}

Json finding_json(const Finding& finding) {
  Json entry{{"id", finding.id},         {"kind", finding.kind},
             {"cause", finding.cause},   {"severity", name_of(finding.severity)},
             {"count", finding.count},   {"flaky", finding.flaky},
             {"detail", finding.detail}, {"hint", finding.hint}};
  if (finding.location) entry.update(location_json(*finding.location));
  if (const auto& example = finding.example) {
    Json shown{{"id", example->recipe.id()}};
    shown.update(example->input);
    shown["expected"] = name_of(example->expected);
    entry.update({{"case", shown},
                  {"seed", example->recipe.seed},
                  {"transforms", example->recipe.chain},
                  {"size", finding.example_size},
                  {"outcome", finding.outcome},
                  {"reply", finding.reply},
                  {"replay", finding.replay}});
  }
  if (!finding.accepted.empty()) entry["accepted"] = finding.accepted;
  if (!finding.regressions.empty()) entry["regressions"] = finding.regressions;
  entry.update(finding.extra);
  return entry;
}

Json case_json(const CaseResult& result) {
  Json entry{{"id", result.id},
             {"seed", result.seed},
             {"expected", name_of(result.expected)},
             {"outcome", result.outcome}};
  if (!result.finding.empty()) entry["finding"] = result.finding;
  if (result.excepted) entry["excepted"] = true;
  if (result.revision > 1) entry["revision"] = result.revision;
  return entry;
}

}  // namespace

std::string json_report(const RunResult& result) {
  Json findings = Json::array();
  for (const auto& finding : result.findings) findings.push_back(finding_json(finding));
  Json report{{"schema", 1},
              {"guardfuzz", version()},
              {"command", result.command},
              {"guard", result.guard},
              {"summary",
               {{"cases", result.cases.size()},
                {"findings", result.findings.size()},
                {"failing", std::ranges::count_if(result.findings, &Finding::fails)},
                {"seconds", std::round(result.seconds * 1000) / 1000}}},
              {"notes", result.notes}};
  if (result.shards > 1)
    report["shard"] = {{"index", result.shard}, {"count", result.shards}, {"run", result.fingerprint}};
  if (result.source) report["source"] = location_json(*result.source);
  report.update(result.extra);
  report["findings"] = std::move(findings);

  // The cases are written one to a line, so that a hundred thousand never stand in memory as a tree.
  auto text = to_text(report, 2);
  text.resize(text.size() - std::string_view("\n}").size());
  text += ",\n  \"cases\": [";
  for (const auto& entry : result.cases)
    text.append(&entry == result.cases.data() ? "\n    " : ",\n    ").append(to_text(case_json(entry)));
  text += "\n  ]\n}\n";
  return text;
}

}  // namespace guardfuzz
