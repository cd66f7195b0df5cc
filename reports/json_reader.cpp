#include "oracle/error.hpp"
#include "reports/merge.hpp"

namespace guardfuzz {
namespace {

// Removes a member, so that what is left over are the extras.
Json take_member(Json& object, const char* key) {
  Json value = std::move(object.at(key));
  object.erase(key);
  return value;
}

Severity severity_named(const std::string& name) {
  for (const auto severity : {Severity::note, Severity::warning}) {
    if (name == name_of(severity)) return severity;
  }
  return Severity::error;
}

Location read_location(Json& object) {
  return {take_member(object, "file"), take_member(object, "line"), take_member(object, "column")};
}

Finding read_finding(Json entry) {
  const auto take = [&](const char* key) { return take_member(entry, key); };
  Finding finding{.id = take("id"),
                  .kind = take("kind"),
                  .cause = take("cause"),
                  .severity = severity_named(take("severity")),
                  .detail = take("detail"),
                  .hint = take("hint"),
                  .count = take("count"),
                  .flaky = take("flaky")};
  if (entry.contains("file")) finding.location = read_location(entry);
  if (entry.contains("case")) {
    auto input = take("case");
    input.erase("id");
    const auto expected = parse_expected(take_member(input, "expected").get<std::string>());
    finding.example = Case{{take("seed"), take("transforms")}, expected, std::move(input)};
    finding.example_size = take("size");
    finding.outcome = take("outcome");
    finding.reply = take("reply");
    finding.replay = take("replay");
  }
  if (entry.contains("accepted")) finding.accepted = take("accepted");
  if (entry.contains("regressions")) finding.regressions = take("regressions").get<Strings>();
  finding.extra = std::move(entry);
  return finding;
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
    result.cases.push_back({value.at("id"), value.at("seed"),
                            parse_expected(value.at("expected").get<std::string>()), value.at("outcome"),
                            value.value("finding", ""), value.value("revision", 1),
                            value.value("excepted", false)});
    return false;
  });
  const auto take = [&](const char* key) { return take_member(report, key); };
  if (const auto schema = take("schema"); schema != 1)
    throw Error("\"schema\" is {}, and this guardfuzz reads 1", to_text(schema));
  const auto writer = take("guardfuzz").get<std::string>();
  result.command = take("command");
  result.guard = take("guard");
  result.notes = take("notes").get<Strings>();
  const auto summary = take("summary");
  result.seconds = summary.at("seconds");
  if (take("cases").is_null() || summary.at("cases") != result.cases.size())
    throw Error("it does not hold all of its cases");
  for (auto& entry : take("findings")) result.findings.push_back(read_finding(std::move(entry)));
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
