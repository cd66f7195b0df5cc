#include <algorithm>

#include "reports/fixes.hpp"
#include "reports/formats.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

Json location_json(const SourcePlace& location) {
  return {{"file", location.file}, {"line", location.line}, {"column", location.column}};
}

Json finding_json(const Finding& finding) {
  Json entry{{"id", finding.id},
             {"kind", name_of(finding.kind)},
             {"cause", finding.cause},
             {"severity", name_of(finding.severity)},
             {"count", finding.count},
             {"flaky", finding.flaky},
             {"detail", finding.account()},
             {"hint", finding.hint}};
  if (finding.location) entry.update(location_json(*finding.location));
  if (const auto& example = finding.example) {
    Json shown{{"id", example->recipe.id()}};
    shown.update(input_json(example->input));
    shown["expected"] = name_of(example->expected);
    entry.update({{"case", shown},
                  {"seed", example->recipe.seed},
                  {"transforms", example->recipe.chain},
                  {"size", finding.example_size},
                  {"outcome", outcome_text(finding.outcome, finding.against)},
                  {"reply", evidence_json(finding.evidence)},
                  {"replay", finding.replay.text()}});
  }
  if (finding.accepted()) entry["accepted"] = finding.why_accepted();
  if (!finding.regressions.empty()) entry["regressions"] = finding.regressions;
  entry.update(finding.extra);
  return entry;
}

Json fix_json(const Fix& fix) {
  const auto place_json = [](const SourcePlace& place) {
    return Json{{"file", place.file}, {"line", place.line}};
  };
  return {{"id", fix.id},
          {"title", fix.title},
          {"advice", fix.advice},
          {"rank", name_of(fix.urgency)},
          {"findings", mapped(fix.findings, &Finding::id)},
          {"places", mapped(fix.places, place_json)}};
}

Json case_json(const CaseResult& result) {
  Json entry{{"id", result.id},
             {"seed", result.seed},
             {"expected", name_of(result.expected)},
             {"outcome", outcome_text(result.outcome, result.against)}};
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
              {"command", name_of(result.command)},
              {"guard", result.guard},
              {"summary",
               {{"cases", result.cases.size()},
                {"findings", result.findings.size()},
                {"failing", std::ranges::count_if(result.findings, &Finding::fails)},
                {"seconds", std::round(result.seconds * 1000) / 1000}}},
              {"notes", notes_of(result)}};
  if (result.partial) report["partial"] = true;
  if (!result.passed.empty()) report["passed"] = result.passed;
  if (result.shards > 1)
    report["shard"] = {{"index", result.shard}, {"count", result.shards}, {"run", result.fingerprint}};
  if (result.source) report["source"] = location_json(*result.source);
  if (!result.unguarded.empty()) report["unguarded"] = result.unguarded;
  if (result.discovered)
    report.update({{"rules", rules_json(result.rules)}, {"discovered", *result.discovered}});
  report.update(result.extra);
  if (const auto& latency = result.latency) {
    report["latency"] = {{"runs", latency->runs},
                         {"median_ms", latency->median},
                         {"p99_ms", latency->p99},
                         {"slowest_ms", latency->slowest},
                         {"slowest_case", latency->slowest_case}};
  }
  report["fixes"] = mapped(fixes_of(result), fix_json);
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
