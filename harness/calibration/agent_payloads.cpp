// What another agent's client sends a hook and how it starts it. The hook denies, so no call runs.

#include <algorithm>
#include <format>
#include <ranges>

#include "harness/calibration/agents.hpp"
#include "oracle/client_json.hpp"
#include "targets/client/agent_run.hpp"
#include "targets/client/harmless_calls.hpp"

namespace guardfuzz::calibration {
namespace {

// Leaves two lines for each call: how the hook was started, and its input with a mark at its very end.
constexpr std::string_view recording_command =
    R"sh({ [ -p /dev/stdin ] && kind=pipes || kind=sockets; echo "$kind ${BASH##*/} $PWD" $(env | cut -d= -f1); tr '\n' '~'; echo; } >>~/seen; )sh"
    R"sh(echo recorded >&2; exit 2)sh";

Envelope envelope_of_row(const Json& row) {
  return envelope_in(parse_circumstances(row.value("envelope", Json::object())));
}

// Puts the oracle's values in place of those that differ from run to run, as long as they have the same type.
std::string with_made_up_values(std::string payload, const std::string& predicted) {
  const Json sent = parse_client_json(payload).value_or(Json::object());
  const Json ours = Json::parse(predicted);
  for (const auto* path : {"/session_id", "/sessionId", "/turn_id", "/transcript_path", "/timestamp",
                           "/tool_use_id", "/mcp_context/url"}) {
    const Json::json_pointer pointer(path);
    if (!sent.contains(pointer) || !ours.contains(pointer) || sent[pointer].type() != ours[pointer].type())
      continue;
    const auto key = to_text(pointer.back()) + ":";
    payload = replace_all(payload, key + to_text(sent[pointer]), key + to_text(ours[pointer]));
  }
  return payload;
}

Json observed_payload(const std::string& start_line, std::string input, const Json& predicted) {
  if (input.ends_with('~')) input.back() = '\n';
  const auto words = split(start_line, ' ');
  Strings variables = predicted["variables"];
  std::erase_if(variables, [&](const std::string& name) { return !std::ranges::contains(words, name); });
  return {{"stdin", with_made_up_values(input, predicted["stdin"])},
          {"streams", words.at(0)},
          {"shell", words.at(1)},
          {"directory", words.at(2)},
          {"variables", variables}};
}

std::vector<Comparison> compare_agent_payloads(const Agent& agent, const Subject& subject, const Rows& rows) {
  const Handler recorder{.command = std::string(recording_command),
                         .timeout = 120,
                         .protocol = &agent.protocol_for(string_member(rows[0], "event"))};
  AgentRun::Setup setup{agent.recipe->hook_files({recorder}), string_member(rows[0], "model"),
                        rows[0].value("environment", Environment())};
  setup.files.merge(harmless_files());
  setup.files[std::string(case_subfolder) + "/"];
  AgentRun run(subject.program, agent, setup);
  run.play(rows | std::views::transform([](const Json& row) { return row["call"]; }) |
           std::ranges::to<std::vector<Json>>());
  const auto lines = split(run.shell("cat ~/seen"), '\n');
  if (lines.size() != 2 * rows.size() + 1)
    throw ClientEnded("the client showed its hook {} of {} calls", lines.size() / 2, rows.size());
  std::vector<Comparison> comparisons;
  for (const auto& [i, row] : std::views::enumerate(rows)) {
    const auto predicted = predicted_payload(agent, row);
    comparisons.push_back({predicted, observed_payload(lines[2 * i], lines[2 * i + 1], predicted)});
  }
  return comparisons;
}

}  // namespace

Json predicted_payload(const Agent& agent, const Json& row) {
  const Protocol& protocol = agent.protocol_for(string_member(row, "event"));
  const auto envelope = envelope_of_row(row);
  auto start = protocol.launch({.protocol = &protocol}, envelope);
  start.environment.merge(start.overrides);
  return {{"stdin", protocol.payload(action_of({row["tool_name"], row["tool_input"]}), envelope)},
          {"streams", protocol.traits.streams == StreamKind::pipes ? "pipes" : "sockets"},
          {"shell", fs::path(start.argv[0]).filename()},
          {"directory", start.directory},
          {"variables", std::views::keys(start.environment) | std::ranges::to<Strings>()}};
}

Topic agent_payload_topic(const Agent& agent) {
  const auto file = std::format("agents/{}/payloads.jsonl", agent.name);
  return {"payload",
          file,
          recorded(file, [](const Json&) { return true; }),
          16,
          [](const Json& row) { return string_member(row, "event") + string_member(row, "model"); },
          60,
          [&agent](const Subject& subject, const Rows& rows) {
            return compare_agent_payloads(agent, subject, rows);
          }};
}

}  // namespace guardfuzz::calibration
