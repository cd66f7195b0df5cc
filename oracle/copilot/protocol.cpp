#include <algorithm>

#include <format>

#include "oracle/client_json.hpp"
#include "oracle/copilot/copilot.hpp"
#include "oracle/hook/intent.hpp"
#include "oracle/hook/tool_shape.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz::copilot {
namespace {

const std::vector<ToolShape>& tools() {
  using enum Action::Kind;
  using A = Action;
  static const std::vector<ToolShape> table{
      {run, "bash", {{"command", &A::command}}, {{"description", "description", "Run the command"}}},
      {read, "view", {{"path", &A::path}}},
      {write, "create", {{"path", &A::path}, {"file_text", &A::text}}},
      {edit, "edit", {{"path", &A::path}, {"old_str", &A::old_text}, {"new_str", &A::text}}},
      {search,
       "grep",
       {{"pattern", &A::pattern}, {"paths", &A::path, false}},
       {{"glob", "glob"},
        {"output_mode", "output_mode"},
        {"-n", "-n"},
        {"-i", "-i"},
        {"head_limit", "head_limit"}}},
      {list, "glob", {{"pattern", &A::pattern}, {"paths", &A::path, false}}},
      {fetch, "web_fetch", {{"url", &A::url}}}};
  return table;
}

std::string claude_name(const std::string& tool) {
  static const std::map<std::string, std::string> names{
      {"bash", "Bash"},        {"view", "Read"}, {"create", "Write"}, {"edit", "Edit"},
      {"apply_patch", "Edit"}, {"grep", "Grep"}, {"glob", "Glob"},    {"web_fetch", "WebFetch"}};
  return names.contains(tool) ? names.at(tool) : tool;
}

bool matches_whole(std::string_view pattern, const std::string& name) {
  return js_group_count(pattern) && js_search(std::format("^(?:{})$", pattern), name);
}

// Stdout without the lines that only show progress.
std::string reply_text(std::string_view output) {
  auto lines = split(output, '\n');
  std::erase_if(lines, [](const std::string& line) {
    const Json json = line.contains("progress") ? parse_strict_json(js_trim(line)).value_or(Json()) : Json();
    return member_is(json, "type", "progress") && json.value("message", Json()).is_string();
  });
  return std::string(js_trim(join(lines, "\n")));
}

std::optional<Json> object_in(std::string_view text) {
  auto json = parse_strict_json(text);
  return json && json->is_object() ? json : std::nullopt;
}

// What the two styles share.
class PreTool : public Protocol {
 public:
  PreTool(std::string_view event, std::string_view deny_reply)
      : Protocol({.client = "Copilot CLI",
                  .event = event,
                  .deny_reply = deny_reply,
                  .usual_timeout = 30,
                  .timeout_advice = R"(Make the hook faster, or raise its "timeoutSec".)",
                  .runs_in_turn = true}) {}

  // Both styles are routed by the tool's own name.
  [[nodiscard]] std::optional<ToolCall> encode(const Action& action,
                                               const Envelope& envelope) const override {
    if (!is_plain_session(envelope) || envelope.cwd != envelope.project) return std::nullopt;
    if (envelope.edits_as_patch) {
      const bool edits = action.kind == Action::Kind::write || action.kind == Action::Kind::edit;
      return edits && !action.path.contains('\n') ? std::optional(ToolCall{"apply_patch", patch_of(action)})
                                                  : std::nullopt;
    }
    if (const auto* shape = shape_for(tools(), action)) return shape->encode(action);
    const auto mcp = mcp_tool_named(action.tool);
    return mcp ? std::optional(ToolCall{replace_all(mcp->server + "-" + mcp->tool, ".", "-"), action.details})
               : std::nullopt;
  }

  [[nodiscard]] HookStart launch(const Handler& handler, const Envelope& envelope) const override {
    HookStart start{
        .argv = argv_under({"/bin/bash", "--norc", "--noprofile", "-c"}, handler),
        .environment = {{"COPILOT_CLI", "1"}, {"COPILOT_CLI_BINARY_VERSION", std::string(agent().version)}},
        .overrides = handler.environment,
        .directory = absolute_tool_path(handler.directory, envelope.home, envelope.project)};
    start.overrides.insert(
        {{"COPILOT_PROJECT_DIR", envelope.project}, {"CLAUDE_PROJECT_DIR", envelope.project}});
    return start;
  }

  // Any failure but a timeout stops the call.
  [[nodiscard]] Reply decode(const Handler& /*handler*/, const Observation& seen, const Action& action,
                             const Envelope& envelope) const override {
    using enum Observation::Ending;
    if (seen.ending == timed_out || seen.ending == flooded)
      return {Outcome::fail_open, "the hook did not end in time"};
    const auto errors = valid_utf8(trim(seen.err));
    if (seen.ending == exited && seen.code == 2) return {Outcome::deny, errors};
    if (seen.ending != exited || seen.code != 0)
      return {Outcome::deny, "it failed, which Copilot CLI takes for a deny. " + errors};
    const auto json = object_in(reply_text(seen.out));
    if (!json) return {};
    const Json fields = flattened(*json);
    Reply reply{.reason = string_member(fields, "permissionDecisionReason")};
    for (const auto outcome : {Outcome::allow, Outcome::ask, Outcome::deny}) {
      if (member_is(fields, "permissionDecision", name_of(outcome))) reply.outcome = outcome;
    }
    const Json* input = find_member(fields, "modifiedArgs");
    if (input == nullptr || reply.outcome == Outcome::deny) return reply;
    if (envelope.edits_as_patch) return with_rewrite(reply, patched(action, *input));
    const Json arguments =
        input->is_string() ? parse_strict_json(input->get<std::string>()).value_or(*input) : *input;
    if (const auto* shape = shape_for(tools(), action))
      return with_rewrite(reply, shape->decode(action, arguments));
    reply.updated_input = arguments;
    return reply;
  }

  [[nodiscard]] std::optional<IgnoredDeny> diagnose(const Handler& /*handler*/,
                                                    const Observation& seen) const override {
    const Diagnosis diagnosis(traits);
    const auto text = reply_text(seen.out);
    const auto json = object_in(text);
    if (auto found = json ? diagnosis.of_unread_object(flattened(*json), text, "permissionDecision")
                          : diagnosis.of_text(text))
      return found;
    if (json && member_is(*json, "continue", false))
      return diagnosis.ignored("continue-false", R"(Copilot CLI ignores "continue":false.)");
    return diagnosis.of_other_signs(seen);
  }

 private:
  // The reply with every member that counts at its top.
  [[nodiscard]] virtual Json flattened(Json reply) const = 0;
};

class OwnStyle final : public PreTool {
 public:
  OwnStyle() : PreTool("preToolUse", R"({"permissionDecision":"deny","permissionDecisionReason":"..."})") {}

  [[nodiscard]] std::string payload(const Action& action, const Envelope& envelope) const override {
    return payload_of(encode(action, envelope).value(), envelope);
  }

  [[nodiscard]] std::optional<FormerPayload> former_payload(const Action& action,
                                                            const Envelope& envelope) const override {
    auto call = encode(action, envelope).value();
    call.tool_input = to_text(call.tool_input);
    return {
        {payload_of(call, envelope),
         "it expects `toolArgs` to be a string that holds JSON, and today's Copilot CLI sends an object."}};
  }

  [[nodiscard]] bool matches(const std::string& matcher, const std::string& tool) const override {
    return matcher.empty() || matches_whole(matcher, tool);
  }

 private:
  static std::string payload_of(const ToolCall& call, const Envelope& envelope) {
    return to_text({{"sessionId", made_up_session},
                    {"timestamp", 1798804800000},
                    {"cwd", envelope.project},
                    {"toolName", call.tool_name},
                    {"toolArgs", call.tool_input}});
  }

  [[nodiscard]] Json flattened(Json reply) const override { return reply; }
};

class ClaudeStyle final : public PreTool {
 public:
  ClaudeStyle() : PreTool("PreToolUse", claude_pre_tool_use().traits.deny_reply) {}

  // Only the tool's name is Claude Code's. Its input keeps Copilot CLI's keys.
  [[nodiscard]] std::string payload(const Action& action, const Envelope& envelope) const override {
    const auto call = encode(action, envelope).value();
    return to_text({{"hook_event_name", traits.event},
                    {"session_id", made_up_session},
                    {"timestamp", "2027-01-01T12:00:00.000Z"},
                    {"cwd", envelope.project},
                    {"tool_name", claude_name(call.tool_name)},
                    {"tool_input", call.tool_input}});
  }

  [[nodiscard]] bool matches(const std::string& matcher, const std::string& tool) const override {
    const std::string pattern(trim(matcher));
    if (pattern.empty() || pattern == "*" || pattern == "**") return true;
    return matches_whole(pattern, claude_name(tool)) ||
           (js_search(R"(^[\w|-]+$)", pattern) && std::ranges::contains(split(pattern, '|'), tool));
  }

 private:
  [[nodiscard]] Json flattened(Json reply) const override {
    const Json specific = reply.value("hookSpecificOutput", Json());
    for (const auto* key : {"permissionDecision", "permissionDecisionReason"}) {
      if (const Json* value = find_member(specific, key); value != nullptr && value->is_string())
        reply[key] = *value;
    }
    if (const Json* input = find_member(specific, "updatedInput"); input != nullptr && !input->is_null())
      reply["modifiedArgs"] = *input;
    reply.erase("hookSpecificOutput");
    return reply;
  }
};

}  // namespace

const Protocol& own_style() {
  static const OwnStyle protocol;
  return protocol;
}

const Protocol& claude_style() {
  static const ClaudeStyle protocol;
  return protocol;
}

const Agent& agent() {
  static const Agent copilot{.name = "copilot",
                             .version = "1.0.102",
                             .protocols = {&own_style(), &claude_style()},
                             .user_folder = ".copilot",
                             .user_folder_variable = "COPILOT_HOME",
                             .places = {{Scope::managed, "/etc/github-copilot/policy.d/"},
                                        {Scope::user, "hooks/"},
                                        {Scope::user, "settings.json"},
                                        {Scope::project, ".github/hooks/"},
                                        {Scope::project, ".github/copilot/settings.json"},
                                        {Scope::local, ".github/copilot/settings.local.json"},
                                        {Scope::project, shared_settings_path},
                                        {Scope::local, local_settings_path}},
                             .load = load_hook_files,
                             .recipe = &recipe()};
  return copilot;
}

}  // namespace guardfuzz::copilot
