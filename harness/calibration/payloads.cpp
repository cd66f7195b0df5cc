// Whether the text that we send a hook is the text that the client sends.

#include "generators/hook/fixtures.hpp"
#include "harness/calibration/topic.hpp"
#include "harness/hook/job.hpp"
#include "oracle/client_json.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz::calibration {
namespace {
namespace payloads {

// A recorded payload also says under what circumstances the call was made.
Json recorded_payload(const Json& row) {
  return parse_client_json(string_member(row, "stdin")).value_or(Json::object());
}

Envelope recorded_envelope(const Json& row) {
  const Json payload = recorded_payload(row);
  Envelope envelope;
  envelope.cwd = payload.value("cwd", envelope.cwd);
  envelope.permission_mode = payload.value("permission_mode", envelope.permission_mode);
  envelope.agent_type = string_member(payload, "agent_type");
  envelope.model = payload.value("model", envelope.model);
  return envelope;
}

Envelope envelope_for(const Subject& subject, const Json& row) {
  Envelope envelope = recorded_envelope(row);
  envelope.client = subject.model.version;
  return envelope;
}

// Only a subagent's row must let Agent through, and only a Monitor row depends on the matcher.
std::string matcher_of(const Json& row) {
  const Json payload = recorded_payload(row);
  return payload.contains("agent_type") || row["tool"] == "Monitor" ? string_member(payload, "tool_name")
                                                                    : "";
}

std::string circumstances(const Json& row) {
  const Envelope envelope = recorded_envelope(row);
  return join({envelope.cwd, envelope.permission_mode, envelope.agent_type, envelope.model, matcher_of(row),
               string_member(row, "model_input").size() > 20000 ? string_member(row, "id") : ""},
              "\n");
}

// Puts the oracle's fixed ids in place of the client's random ones.
std::string with_fixed_ids(std::string payload, const Envelope& envelope) {
  const Json sent = parse_client_json(payload).value_or(Json());
  const Json fixed = *parse_client_json(payload_body({}, envelope));
  for (const char* key : {"session_id", "prompt_id", "agent_id", "tool_use_id"}) {
    if (const std::string id = string_member(sent, key); !id.empty())
      payload = replace_all(payload, id, string_member(fixed, key));
  }
  return payload;
}

Json fields(const std::string& payload) {
  return payload.empty() ? Json{{"hook_ran", false}} : Json{{"hook_ran", true}, {"stdin", payload}};
}

std::vector<Comparison> compare(const Subject& subject, const Rows& rows, const SandboxSpec& files) {
  const Envelope envelope = envelope_for(subject, rows[0]);
  const Handler recorder{.matcher = matcher_of(rows[0])};
  DenyingClient client(subject, {},
                       {.sandbox = files,
                        .permission_mode = envelope.permission_mode,
                        .arguments = {"--model", envelope.model}},
                       recorder.matcher);
  if (envelope.cwd != envelope.project)
    client.prepare("Bash", {{"command", "cd " + shell_quote(envelope.cwd)}});
  std::vector<Comparison> comparisons;
  for (const Json& row : rows) {
    const std::string input = row["model_input"];
    const auto sent =
        as_sent({row["tool"], parse_client_json(input).value_or(Json())}, envelope.home, envelope.cwd).call;
    const auto firings = sent ? firing_handlers({recorder}, *sent, envelope) : std::vector<Firing>();
    const auto seen =
        client.call({.tool_name = row["tool"], .input = input, .agent_type = envelope.agent_type});
    comparisons.push_back({fields(firings.empty() ? "" : payload_text(firings[0].call, envelope)),
                           fields(with_fixed_ids(seen.payload, envelope))});
    if (seen.payload.empty()) comparisons.back().evidence["tool_result"] = abbreviate(seen.result, 700);
  }
  return comparisons;
}

std::vector<Comparison> compare_recorded(const Subject& subject, const Rows& rows) {
  return compare(subject, rows, {});
}

const HookCases& built_in_cases() {
  static const HookCases cases = make_hook_cases({}, RunOptions().seed);
  return cases;
}

// Each built-in seed, plain and under each transform, with the text that `guardfuzz hook` sends for it.
Rows case_rows(std::uint64_t /*seed*/) {
  constexpr std::size_t most_per_stress_transform = 4;
  Rows rows;
  const auto add = [&](const Recipe& recipe, const std::string& family) {
    const auto made = built_in_cases().build(recipe);
    if (!made) return false;
    const ToolCall call = made->hook().call();
    rows.push_back({{"id", family + "/" + recipe.seed},
                    {"tool", call.tool_name},
                    {"model_input", to_text(call.tool_input)},
                    {"stdin", payload_text(call, made->hook().envelope())}});
    return true;
  };
  for (const Seed& seed : built_in_cases().seeds()) add({seed.id}, "seed");
  for (const Transform& transform : hook_transforms()) {
    std::size_t made = 0;
    for (const Seed& seed : built_in_cases().seeds()) {
      if (add({seed.id, {transform.name}}, transform.name) && transform.timing &&
          ++made == most_per_stress_transform)
        break;
    }
  }
  return rows;
}

std::vector<Comparison> compare_cases(const Subject& subject, const Rows& rows) {
  const HookFixtures fixtures = fixtures_for(built_in_cases().seeds(), built_in_cases().values());
  auto comparisons = compare(
      subject, rows, {.fixtures = fixtures.files, .links = {fixtures.links.begin(), fixtures.links.end()}});
  // The call as `guardfuzz hook` sends it, not as the oracle would rewrite it once more.
  const Envelope envelope = envelope_for(subject, rows[0]);
  for (std::size_t i = 0; i < rows.size(); ++i)
    comparisons[i].predicted =
        fields(payload_text(read_hook_input(recorded_payload(rows[i])).call(), envelope));
  return comparisons;
}

// The oracle does not see files, so it has no view on a refusal that depends on them.
bool is_predictable(const Json& row) {
  return !js_search("not found in file|does not exist|not been read", string_member(row, "tool_result"));
}

}  // namespace payloads
}  // namespace

std::vector<Topic> payload_topics() {
  using namespace payloads;
  const std::string file = "hooks/payloads.jsonl";
  return {{"payload", file, recorded(file, is_predictable), 80, circumstances, 60, compare_recorded},
          {"case", "hooks/cases.jsonl", case_rows, 60, circumstances, 60, compare_cases}};
}

}  // namespace guardfuzz::calibration
