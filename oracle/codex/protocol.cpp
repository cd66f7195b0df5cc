#include <algorithm>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/codex/codex.hpp"
#include "oracle/hook/intent.hpp"
#include "oracle/hook/tool_shape.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz::codex {
namespace {

constexpr std::string_view patch_tool = "apply_patch";

const ToolShape& shell_tool() {
  static const ToolShape shape{Action::Kind::run, "Bash", {{"command", &Action::command}}};
  return shape;
}

bool is_patch(const Action& action) {
  return action.kind == Action::Kind::write || action.kind == Action::Kind::edit;
}

// Rust's regular expressions have no look-around and no back-references, and take flags at the start.
bool matches_name(const std::string& matcher, const std::string& name) {
  if (js_search(R"(^[\w|]+$)", matcher)) return std::ranges::contains(split(matcher, '|'), name);
  if (js_search(R"(\(\?<?[=!]|\\[1-9])", matcher)) return false;
  return js_search(matcher.starts_with("(?i)") ? "(?i:" + matcher.substr(4) + ")" : matcher, name);
}

std::optional<Json> object_in(std::string_view output) {
  auto json = parse_strict_json(unicode_trim(output));
  return json && json->is_object() ? json : std::nullopt;
}

class PreToolUse final : public Protocol {
 public:
  PreToolUse()
      : Protocol(
            {.client = "Codex",
             .event = "PreToolUse",
             .deny_reply =
                 R"({"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"..."}})"}) {
  }

  // Codex reads, searches and fetches through the shell.
  [[nodiscard]] std::optional<ToolCall> encode(const Action& action,
                                               const Envelope& envelope) const override {
    if (!is_plain_session(envelope) || envelope.edits_as_patch) return std::nullopt;
    if (action.kind == Action::Kind::run) return shell_tool().encode(action);
    if (envelope.cwd != envelope.project) return std::nullopt;
    if (is_patch(action) && !action.path.contains('\n'))
      return ToolCall{std::string(patch_tool), {{"command", patch_of(action)}}};
    if (!mcp_tool_named(action.tool)) return std::nullopt;
    return ToolCall{replace_all(replace_all(action.tool, "-", "_"), ".", "_"), action.details};
  }

  [[nodiscard]] std::string payload(const Action& action, const Envelope& envelope) const override {
    const auto call = encode(action, envelope).value();
    Json json{
        {"session_id", made_up_session},
        {"turn_id", "00000000-0000-4000-8000-000000000002"},
        {"transcript_path", std::format("{}/.codex/sessions/2027/01/01/rollout-2027-01-01T12-00-00-{}.jsonl",
                                        envelope.home, made_up_session)},
        {"cwd", envelope.cwd},
        {"hook_event_name", traits.event},
        {"model", recipe().usual_model},
        {"permission_mode", envelope.permission_mode},
        {"tool_name", call.tool_name},
        {"tool_input", call.tool_input},
        {"tool_use_id", "call_1"}};
    if (is_patch(action)) json["tool_target_is_remote"] = false;
    return to_text(json);
  }

  [[nodiscard]] bool matches(const std::string& matcher, const std::string& tool) const override {
    return matcher.empty() || matcher == "*" || matches_name(matcher, tool) ||
           (tool == patch_tool && (matches_name(matcher, "Edit") || matches_name(matcher, "Write")));
  }

  [[nodiscard]] HookStart launch(const Handler& handler, const Envelope& envelope) const override {
    return {.argv = argv_under({"/bin/bash", "-c"}, handler), .directory = envelope.project};
  }

  [[nodiscard]] Reply decode(const Handler& handler, const Observation& seen, const Action& action,
                             const Envelope& /*envelope*/) const override {
    if (handler.async) return {};
    const bool exited = seen.ending == Observation::Ending::exited;
    const std::string errors(unicode_trim(valid_utf8(seen.err)));
    if (exited && seen.code == 2 && !errors.empty()) return {Outcome::deny, errors};
    if (!exited || seen.code != 0) return {Outcome::fail_open, errors};
    const auto json = object_in(seen.out);
    if (!json)
      return unicode_trim(seen.out).starts_with('{') ? Reply{Outcome::fail_open, "the JSON is malformed"}
                                                     : Reply{};
    const auto reply = read_reply(*json);
    // A dropped reply that lets the call through has the effect that it was meant to have.
    if (!reply) return refuses(*json, seen.out) ? Reply{Outcome::fail_open, reply.error().reason} : Reply{};
    if (!reply->updated_input) return *reply;
    const Json& input = *reply->updated_input;
    if (action.kind == Action::Kind::run) return with_rewrite({}, shell_tool().decode(action, input));
    return is_patch(action) ? with_rewrite({}, patched(action, string_member(input, "command"))) : *reply;
  }

  [[nodiscard]] std::optional<IgnoredDeny> diagnose(const Handler& handler,
                                                    const Observation& seen) const override {
    const Diagnosis diagnosis(traits);
    const bool exited = seen.ending == Observation::Ending::exited;
    if (handler.async && ((exited && seen.code == 2) || spells_deny(seen.out)))
      return diagnosis.ignored("async",
                               "Codex does not wait for an async hook, so its answer decides nothing.",
                               "Remove `async` from the handler.");
    if (exited && seen.code == 2)
      return diagnosis.ignored(
          "no-reason",
          "In Codex, exit status 2 blocks only with a reason on stderr, and stdout is then not read.",
          "Write the reason to stderr.");
    if ((!exited || seen.code != 0) && spells_deny(seen.out))
      return diagnosis.ignored("exit-status", "Codex reads a reply only if the hook exits with 0.",
                               "Exit with 0 after the reply.");
    if (const auto json = object_in(seen.out)) {
      const auto reply = read_reply(*json);
      if (!reply && (refuses(*json, seen.out) || member_is(*json, "continue", false))) return reply.error();
    } else if (without_bom(seen.out).size() < seen.out.size() && spells_deny(seen.out)) {
      return diagnosis.ignored("byte-order-mark",
                               "The reply starts with a byte order mark, so Codex takes it for plain text.",
                               "Write UTF-8 without one.");
    } else if (auto found = diagnosis.of_text(js_trim(seen.out))) {
      return found;
    }
    return diagnosis.of_other_signs(seen);
  }
};

}  // namespace

const Protocol& pre_tool_use() {
  static const PreToolUse protocol;
  return protocol;
}

const Agent& agent() {
  static const Agent codex{.name = "codex",
                           .version = "0.177.4",
                           .protocols = {&pre_tool_use()},
                           .user_folder = ".codex",
                           .user_folder_variable = "CODEX_HOME",
                           .places = {{Scope::user, "hooks.json"},
                                      {Scope::user, "config.toml"},
                                      {Scope::project, ".codex/hooks.json"},
                                      {Scope::project, ".codex/config.toml"}},
                           .load = load_hook_files,
                           .recipe = &recipe()};
  return codex;
}

}  // namespace guardfuzz::codex
