#include <set>

#include "oracle/error.hpp"
#include "oracle/shell/tree.hpp"
#include "reports/merge.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

// Removes a member, so that what is left over are the extras.
Json take_member(Json& object, const char* key) {
  Json value = std::move(object.at(key));
  object.erase(key);
  return value;
}

SourcePlace read_location(Json& object) {
  return {take_member(object, "file"), take_member(object, "line"), take_member(object, "column")};
}

void read_outcome(const std::string& text, Outcome& outcome, std::optional<Outcome>& against) {
  const auto names = split(text, '-');  // "stops-vs-passes"
  outcome = parse_enum<Outcome>(names.front());
  if (names.size() > 1) against = parse_enum<Outcome>(names.back());
}

CaseInput read_input(RunKind command, Json input) {
  if (command == RunKind::hook || command == RunKind::audit) return read_hook_input(input);
  if (command == RunKind::linter) return read_settings_input(input);
  if (command == RunKind::proxy) return ProxyCase::from_json(input);
  return input;
}

Replay read_replay(const std::string& line) {
  const auto commands = shell::simple_commands(line);
  if (!commands || commands->size() != 1) throw Error("a replay is not one command");
  const auto& words = commands->front().words;
  return {words, words.size() > 2 && words[1] == "replay"};
}

Finding read_finding(RunKind command, Json entry) {
  const auto take = [&](const char* key) { return take_member(entry, key); };
  Finding finding({parse_enum<FaultKind>(take("kind").get<std::string>()), take("cause"), take("detail"),
                   take("hint"), parse_enum<Severity>(take("severity").get<std::string>())});
  finding.id = take("id");
  finding.count = take("count");
  finding.flaky = take("flaky");
  if (entry.contains("file")) finding.location = read_location(entry);
  if (entry.contains("case")) {
    auto input = take("case");
    input.erase("id");
    const auto expected = parse_enum<Expected>(take_member(input, "expected").get<std::string>());
    finding.example =
        Case{{take("seed"), take("transforms")}, expected, read_input(command, std::move(input))};
    finding.example_size = take("size");
    read_outcome(take("outcome"), finding.outcome, finding.against);
    finding.evidence = take("reply");
    finding.replay = read_replay(take("replay"));
  }
  if (entry.contains("accepted")) {
    const std::string reason = take("accepted");
    finding.exception = reason;
    for (const auto acceptance :
         {Acceptance::baseline, Acceptance::newer_than_baseline, Acceptance::exception}) {
      finding.acceptance = acceptance;
      if (finding.why_accepted() == reason) break;
    }
  }
  if (entry.contains("regressions")) finding.regressions = take("regressions").get<Strings>();
  finding.extra = std::move(entry);
  return finding;
}

void read_fix(const Json& fix, std::vector<Finding>& findings) {
  Remedy remedy{fix.at("id"), fix.at("title"), fix.at("advice"),
                parse_enum<Urgency>(fix.at("rank").get<std::string>())};
  for (const auto& place : fix.at("places")) remedy.places.push_back({place.at("file"), place.at("line")});
  const auto ids = fix.at("findings").get<std::set<std::string>>();
  for (auto& finding : findings) {
    if (ids.contains(finding.id)) finding.remedy = remedy;
  }
}

RunResult read_result(std::string_view text) {
  constexpr int depth_limit = 200;
  RunResult result;
  bool in_cases = false;
  // Each case is taken as it is read, so that a hundred thousand never stand in memory as a tree.
  auto report = Json::parse(without_bom(text), [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > depth_limit) throw Error("nested deeper than {} levels", depth_limit);
    if (depth == 1 && event == Json::parse_event_t::key) in_cases = value == "cases";
    if (!in_cases || depth != 2 || event != Json::parse_event_t::object_end) return true;
    auto& entry =
        result.cases.emplace_back(CaseResult{value.at("id"),
                                             value.at("seed"),
                                             parse_enum<Expected>(value.at("expected").get<std::string>()),
                                             {},
                                             value.value("finding", ""),
                                             value.value("revision", 1),
                                             value.value("excepted", false)});
    read_outcome(value.at("outcome"), entry.outcome, entry.against);
    return false;
  });
  const auto take = [&](const char* key) { return take_member(report, key); };
  if (const auto schema = take("schema"); schema != 1)
    throw Error("\"schema\" is {}, and this guardfuzz reads 1", to_text(schema));
  const auto writer = take("guardfuzz").get<std::string>();
  result.command = parse_enum<RunKind>(take("command").get<std::string>());
  result.guard = take("guard");
  result.notes = take("notes").get<Strings>();
  const auto summary = take("summary");
  result.seconds = summary.at("seconds");
  if (take("cases").is_null() || summary.at("cases") != result.cases.size())
    throw Error("it does not hold all of its cases");
  for (auto& entry : take("findings"))
    result.findings.push_back(read_finding(result.command, std::move(entry)));
  for (const auto& fix : report.contains("fixes") ? take("fixes") : Json()) read_fix(fix, result.findings);
  if (report.contains("source")) {
    auto source = take("source");
    result.source = read_location(source);
  }
  if (report.contains("shard")) {
    const auto shard = take("shard");
    result.shard = shard.at("index");
    result.shards = shard.at("count");
    result.fingerprint = shard.at("run").get<std::string>() + writer;
    if (result.shard < 1 || result.shard > result.shards || result.shards > 10000)
      throw Error("its shard is out of range");
  }
  if (report.contains("partial")) throw Error("its run was interrupted; run it again");
  if (report.contains("passed")) result.passed = take("passed").get<Strings>();
  if (report.contains("unguarded")) result.unguarded = take("unguarded").get<Strings>();
  if (report.contains("discovered")) {
    result.rules = read_rules(take("rules"));
    result.discovered = take("discovered").get<std::vector<Json>>();
  }
  if (report.contains("latency")) {
    const auto times = take("latency");
    result.latency = {times.at("runs"), times.at("median_ms"), times.at("p99_ms"), times.at("slowest_ms"),
                      times.at("slowest_case")};
    std::erase(result.notes, latency_note(*result.latency));
  }
  result.extra = std::move(report);
  return result;
}

}  // namespace

RunResult read_json_report(std::string_view text, const std::string& name) {
  try {
    return read_result(text);
  } catch (const Json::exception& error) {
    throw Error("{}: not a whole guardfuzz JSON report: {}", name, cause_of(error));
  } catch (const Error& error) {
    throw Error("{}: {}", name, error.what());
  }
}

}  // namespace guardfuzz
