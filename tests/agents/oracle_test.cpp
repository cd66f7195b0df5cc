// The oracle against the recordings of each real client, and what it says of dropped replies.

#include <gmock/gmock.h>

#include "harness/calibration/agents.hpp"
#include "harness/calibration/calibration.hpp"
#include "oracle/choice.hpp"
#include "oracle/claude/claude.hpp"
#include "oracle/client_json.hpp"
#include "oracle/portability.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using Predictor = Json (*)(const Agent&, const Json&);

void expect_recordings_predicted(const std::string& file, Predictor predict, std::size_t least) {
  for (const auto* agent : all_agents()) {
    if (agent->recipe == nullptr) continue;
    const auto rows = read_json_lines(source_path("corpus/recordings/agents") / agent->name / file);
    EXPECT_GE(rows.size(), least) << agent->name;
    for (const Json& row : rows) {
      EXPECT_EQ(calibration::differences(predict(*agent, calibration::inputs_of(row)), row), Json::object())
          << agent->name << " " << row["id"];
    }
  }
}

TEST(AgentOracle, AgreesWithEveryRecordedReply) {
  expect_recordings_predicted("replies.jsonl", calibration::predicted_reply, 180);
}
TEST(AgentOracle, AgreesWithEveryRecordedPayload) {
  expect_recordings_predicted("payloads.jsonl", calibration::predicted_payload, 9);
}
TEST(AgentOracle, AgreesWithEveryRecordedHookFile) {
  expect_recordings_predicted("files.jsonl", calibration::predicted_firings, 7);
}

TEST(AgentOracle, AgreesWithEveryRecordedPermissionRequest) {
  const auto rows = read_json_lines(source_path("corpus/recordings/hooks/permission_requests.jsonl"));
  ASSERT_GE(rows.size(), 80U);
  for (const Json& row : rows) {
    if (row.contains("hooks")) {
      EXPECT_EQ(calibration::predicted_permission(row)["outcome"], row["outcome"]) << row["id"];
      continue;
    }
    const auto& protocol = claude::permission_request();
    Json recorded = row["payload"];
    recorded["prompt_id"] = "00000000-0000-4000-8000-000000000002";
    EXPECT_EQ(
        protocol.payload(action_of(protocol.tidied({row["tool_name"], row["tool_input"]}, {}).value()), {}),
        to_text(recorded) + "\n");
  }
}

const Protocol& protocol_named(std::string_view agent, std::string_view event) {
  return choose_by_name(all_agents(), agent, &Agent::name)->protocol_for(event);
}

Outcome outcome_under(const Protocol& protocol, const Observation& seen) {
  return protocol.decode({.protocol = &protocol}, seen, {.kind = Action::Kind::run, .command = "true"}, {})
      .outcome;
}

TEST(AgentOracle, AdvisesOnlyFormsThatWork) {
  for (const auto* agent : all_agents()) {
    for (const auto* protocol : agent->protocols) {
      EXPECT_EQ(outcome_under(*protocol, {.out = std::string(protocol->traits.deny_reply)}), Outcome::deny)
          << agent->name;
      EXPECT_EQ(outcome_under(*protocol, {.code = 2, .err = "why\n"}) == Outcome::deny,
                !protocol->traits.answers_prompts)
          << agent->name;
    }
  }
}

TEST(AgentOracle, SaysWhyAReplyIsDropped) {
  const std::string nested =
      R"({"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"why"})";
  struct Row {
    std::string_view agent, event;
    Observation seen;
    std::string_view cause;
  };
  const std::vector<Row> rows{
      {"codex", "PreToolUse", {.code = 2}, "no-reason"},
      {"codex", "PreToolUse", {.out = R"({"decision":"block"})"}, "no-reason"},
      {"codex", "PreToolUse", {.out = replace_all(nested, "deny", "ask") + "}"}, "ask"},
      {"codex", "PreToolUse", {.out = nested + R"(,"rule":1})"}, "unknown-key"},
      {"codex", "PreToolUse", {.out = nested + R"(,"suppressOutput":true})"}, "unsupported-field"},
      {"codex", "PreToolUse", {.out = nested + R"(,"continue":false})"}, "continue-false"},
      {"codex", "PreToolUse", {.code = 1, .out = nested + "}"}, "exit-status"},
      {"codex", "PreToolUse", {.out = "\uFEFF" + nested + "}"}, "byte-order-mark"},
      {"codex", "PreToolUse", {.out = R"({"permissionDecision":"deny"})"}, "unknown-format"},
      {"gemini", "BeforeTool", {.out = nested + "}"}, "nested-decision"},
      {"gemini", "BeforeTool", {.code = 2, .out = nested + "}", .err = "why"}, "nested-decision"},
      {"gemini", "BeforeTool", {.code = 2}, "no-reason"},
      {"gemini", "BeforeTool", {.code = 2, .err = R"({"level":"error"})"}, "json-without-decision"},
      {"gemini", "BeforeTool", {.out = R"({"decision":"Deny"})"}, "wrong-case"},
      {"gemini", "BeforeTool", {.code = 1, .err = "Blocked: no"}, "exit-status"},
      {"copilot", "preToolUse", {.out = nested + "}"}, "nested-decision"},
      {"copilot", "preToolUse", {.out = "log\n{\"permissionDecision\":\"deny\"}"}, "text-around-json"},
      {"copilot", "PreToolUse", {.out = R"({"decision":"block"})"}, "unknown-format"},
      {"claude", "PermissionRequest", {.code = 2, .err = "why"}, "exit-status"},
      {"claude", "PermissionRequest", {.out = nested + "}"}, "other-event-form"},
      {"claude",
       "PermissionRequest",
       {.out = R"({"hookSpecificOutput":{"decision":{"behavior":"deny"}}})"},
       "invalid-decision"}};
  for (const auto& [agent, event, seen, cause] : rows) {
    SCOPED_TRACE(std::format("{} {} {}", agent, event, seen.out));
    const auto& protocol = protocol_named(agent, event);
    EXPECT_FALSE(stops_call(outcome_under(protocol, seen)));
    const auto found = protocol.diagnose({.protocol = &protocol}, seen).value_or(IgnoredDeny());
    EXPECT_EQ(found.cause, std::format("reply.{}", cause));
    EXPECT_THAT(found.reason,
                ::testing::Not(::testing::HasSubstr(agent == "claude" ? "{client}" : "Claude")));
  }
}

TEST(AgentOracle, SeesNoDenyInAnApprovalOrALog) {
  for (const auto* agent : all_agents()) {
    for (const auto* protocol : agent->protocols) {
      for (const auto* out :
           {"", "{}", "checked\n", R"({"decision":"allow"})", R"({"level":"info","status":"blocked"})",
            R"({"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}})"})
        EXPECT_FALSE(protocol->diagnose({.protocol = protocol}, {.out = out})) << agent->name << " " << out;
    }
  }
}

TEST(AgentOracle, LetsAPromptHookDecideOnlyWhatIsLeftOpen) {
  const auto joint = [](Outcome before, Outcome at_prompt) {
    return joint_reply({{&claude_pre_tool_use(), {before}}, {&claude::permission_request(), {at_prompt}}})
        .outcome;
  };
  EXPECT_EQ(joint(Outcome::ask, Outcome::allow), Outcome::allow);
  EXPECT_EQ(joint(Outcome::ask, Outcome::no_opinion), Outcome::ask);
  EXPECT_EQ(joint(Outcome::no_opinion, Outcome::deny), Outcome::deny);
  EXPECT_EQ(joint(Outcome::deny, Outcome::allow), Outcome::deny);
  EXPECT_EQ(joint(Outcome::allow, Outcome::deny), Outcome::allow);
}

TEST(AgentOracle, LoadsAnyValueInAHookFileWithoutFailing) {
  for (const auto* agent : all_agents()) {
    if (agent->load == nullptr) continue;
    const Json handler{{"type", "command"},     {"command", "x"}, {"timeout", 5}, {"env", {{"A", "b"}}},
                       {"args", Json::array()}, {"cwd", "."},     {"name", "n"}};
    const Json file{{"hooks",
                     {{agent->usual().traits.event,
                       Json::array({{{"matcher", "x"}, {"hooks", Json::array({handler})}}})}}}};
    ASSERT_EQ(agent->load({{Scope::project, "a.json", to_text(file)}}).handlers.size(), 1U);
    for (const Json flat = file.flatten(); const auto& [leaf, unused] : flat.items()) {
      for (Json::json_pointer pointer(leaf); !pointer.empty(); pointer = pointer.parent_pointer()) {
        for (const Json& value : Json::parse(R"([null, true, -1, "", "x", [], [1], {}, {"0": 1}])")) {
          Json changed = file;
          changed[pointer] = value;
          EXPECT_NO_THROW(agent->load({{Scope::project, "a.json", to_text(changed)}}))
              << agent->name << " " << changed;
        }
      }
    }
  }
}

}  // namespace
}  // namespace guardfuzz::testing
