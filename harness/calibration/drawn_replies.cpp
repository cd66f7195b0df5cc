#include <format>

#include "generators/random.hpp"
#include "harness/calibration/agents.hpp"

namespace guardfuzz::calibration {
namespace {

// For each key, the values to draw from; the commoner ones are repeated. Nothing here ends a Gemini CLI
// session, as "continue":false or "decision":"ask" would, since each restart of a client costs seconds.
const Json& reply_parts() {
  static const Json parts = Json::parse(R"({
    "top": {
      "decision": ["block", "block", "deny", "approve", "allow", "Block", "", null, true, ["deny"]],
      "reason": ["why", "why", "why", "", " ", null, 0, {}],
      "permissionDecision": ["deny", "deny", "ask", "allow", "DENY", "", null, false, ["deny"]],
      "permissionDecisionReason": ["why", "", null, 1]},
    "rare": {
      "continue": [true, true, null, 0], "suppressOutput": [true, false, null], "stopReason": ["why", "", null],
      "systemMessage": ["note", null, []], "ruleId": ["r1", null], "modifiedArgs": [{"command": "touch rewritten"}, {}],
      "additionalContext": ["note"], "hookSpecificOutput": [null, "deny", "", 0, 1, true, false, []]},
    "nested": {
      "hookEventName": ["PreToolUse", "PreToolUse", "PreToolUse", "PreToolUse", "BeforeTool", "Stop", "pretooluse", null],
      "permissionDecision": ["deny", "deny", "deny", "ask", "allow", "defer", "Deny", "", null, 1],
      "permissionDecisionReason": ["why", "why", "why", "why", "", "\n", null, false]},
    "rare-nested": {
      "additionalContext": ["note", null, 1], "updatedInput": [{"command": "touch rewritten"}, {"command": "touch rewritten"}, {}, null],
      "tool_input": [{"command": "touch rewritten"}, {}, null], "decision": ["deny"]}})");
  return parts;
}

class ReplyDrawer {
 public:
  explicit ReplyDrawer(Random random) : random_(random) {}

  Json hook() {
    Json reply = Json::object();
    add_members(reply, "top", 35);
    if (chance(60)) {
      Json nested = Json::object();
      add_members(nested, "nested", 85);
      add_members(nested, "rare-nested", 10);
      reply["hookSpecificOutput"] = nested;
    }
    add_members(reply, "rare", 6);
    auto text = to_text(reply, chance(15) ? 2 : -1);
    if (chance(12)) text = one_of({"\n", "\uFEFF", "log\n", "\t", "{}\n"}) + text;
    if (chance(60)) text += one_of({"\n", "\n", "\r\n", "\n\n", "\u2003", "done"});
    const bool on_stderr = chance(10);
    return {{"stdout", on_stderr ? one_of({"", "", "\n", "log"}) : text},
            {"stderr", on_stderr ? text : one_of({"", "", "", "why\n", "\n"})},
            {"exit_code", chance(75) ? 0 : std::stoi(one_of({"1", "2", "2", "3", "127"}))}};
  }

  bool chance(std::size_t percent) { return random_.below(100) < percent; }

 private:
  std::string one_of(const Strings& choices) { return choices[random_.below(choices.size())]; }

  void add_members(Json& object, const char* group, std::size_t percent) {
    for (const auto& [key, values] : reply_parts()[group].items()) {
      if (chance(percent)) object[key] = values[random_.below(values.size())];
    }
  }

  Random random_;
};

}  // namespace

Rows drawn_replies(const Agent& agent, std::uint64_t seed, std::size_t count) {
  Rows rows;
  for (std::size_t i = 0; i < count; ++i) {
    const auto id = std::format("{}-{:03}", seed, i);
    ReplyDrawer drawer(Random(seed, id));
    Json hooks = Json::array({drawer.hook()});
    if (drawer.chance(15)) hooks.push_back(drawer.hook());
    rows.push_back(
        {{"id", id}, {"event", agent.protocols[i % agent.protocols.size()]->traits.event}, {"hooks", hooks}});
  }
  return rows;
}

}  // namespace guardfuzz::calibration
