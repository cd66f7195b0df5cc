// Hooks that answer a permission prompt in the user's place.

#include <algorithm>
#include <array>
#include <expected>
#include <format>

#include "oracle/claude/claude.hpp"
#include "oracle/claude/reply_document.hpp"
#include "oracle/client_json.hpp"
#include "oracle/hook/intent.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz::claude {
namespace {

constexpr std::string_view request_event = "PermissionRequest";

// What the prompt would offer as "don't ask again". The client words a command's rule with more care.
Json suggestions_for(const Action& action) {
  const auto rule = [](std::string_view tool, const std::string& content, std::string_view destination) {
    return Json{{"type", "addRules"},
                {"rules", {{{"toolName", tool}, {"ruleContent", content}}}},
                {"behavior", "allow"},
                {"destination", destination}};
  };
  using enum Action::Kind;
  switch (action.kind) {
    case run:
    case watch: {
      const bool has_subcommand = js_search(R"(^[a-z][\w-]* [a-z][a-z\d-]*( [\w ./=-]*)?$)", action.command);
      const auto words = split(action.command, ' ');
      return Json::array(
          {rule("Bash", has_subcommand ? std::format("{} {} *", words[0], words[1]) : action.command,
                "localSettings")});
    }
    case read:
      return Json::array(
          {rule("Read", "/" + action.path.substr(0, action.path.rfind('/')) + "/**", "session")});
    case search:
    case list:
      return Json::array({rule("Read", "/" + action.path + "/**", "session")});
    case fetch: {
      const auto hosts = js_first_groups(R"(^\w+://(?:[^/@]*@)?(\[[^\]]*\]|[^/:?#]*))", action.url);
      const Json added =
          rule("WebFetch", "domain:" + to_lower(hosts.empty() ? "" : hosts[0]), "localSettings");
      return Json::array({{{"type", "addRules"},
                           {"destination", "localSettings"},
                           {"rules", added["rules"]},
                           {"behavior", "allow"}}});
    }
    case other:
      return Json::array({{{"type", "addRules"},
                           {"rules", {{{"toolName", action.tool}}}},
                           {"behavior", "allow"},
                           {"destination", "localSettings"}}});
    default:
      return Json::array({{{"type", "setMode"}, {"mode", "acceptEdits"}, {"destination", "session"}}});
  }
}

// Why the client drops a reply that has this decision; empty if it does not.
std::string decision_problem(const Json& decision) {
  using enum ValueType;
  std::vector<SchemaField> fields{{"behavior", choice, SchemaField::Need::required, "allow deny"}};
  if (member_is(decision, "behavior", "allow"))
    fields.insert(fields.end(), {{"updatedInput", object}, {"updatedPermissions", list}});
  if (member_is(decision, "behavior", "deny"))
    fields.insert(fields.end(), {{"message"}, {"interrupt", boolean}});
  if (const auto problems = schema_problems(decision, fields); !problems.empty()) return problems[0].message;
  constexpr auto update_fields = std::to_array<SchemaField>(
      {{"type", choice, SchemaField::Need::required,
        "addRules replaceRules removeRules setMode addDirectories removeDirectories"},
       {"destination", choice, SchemaField::Need::required,
        "userSettings projectSettings localSettings session cliArg"}});
  for (const Json& update :
       member_is(decision, "behavior", "allow") ? decision.value("updatedPermissions", Json()) : Json()) {
    if (const auto problems = schema_problems(update, update_fields); !problems.empty())
      return problems[0].message;
  }
  return "";
}

// The reply's decision: null if it has none, or an error if the client drops the reply.
std::expected<Json, std::string> decision_in(std::string_view output) {
  const auto document = read_reply_document(output);
  using enum ReplyDocument::Kind;
  const auto event = string_member(document.specific(), "hookEventName");
  if (document.kind == text || document.kind == async || (document.kind == valid && event.empty()))
    return Json();
  if (document.kind != malformed && document.specific().is_object() && event != request_event)
    return std::unexpected(R"(`hookEventName` must be "PermissionRequest")");
  if (document.kind != other_event) {
    const bool names_event = document.problem.field == "hookEventName";
    return std::unexpected(names_event ? "`hookSpecificOutput` must hold an object named `decision`"
                                       : document.problem.message);
  }
  const Json& decision = document.specific()["decision"];
  if (auto problem = decision_problem(decision); !problem.empty()) return std::unexpected(std::move(problem));
  return decision;
}

class PermissionRequest final : public ToolEvent {
 public:
  PermissionRequest()
      : ToolEvent(
            {.client = "Claude Code",
             .event = request_event,
             .deny_reply =
                 R"({"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"..."}}})",
             .streams = StreamKind::sockets,
             .answers_prompts = true}) {}

  // Two modes never prompt.
  [[nodiscard]] std::optional<ToolCall> encode(const Action& action,
                                               const Envelope& envelope) const override {
    if (envelope.permission_mode == "bypassPermissions" || envelope.permission_mode == "dontAsk")
      return std::nullopt;
    return ToolEvent::encode(action, envelope);
  }

  [[nodiscard]] std::string payload(const Action& action, const Envelope& envelope) const override {
    Json json = *parse_client_json(claude_pre_tool_use().payload(action, envelope));
    json["hook_event_name"] = request_event;
    json.erase("tool_use_id");
    json["permission_suggestions"] = suggestions_for(action);
    return to_client_text(json) + '\n';
  }

  [[nodiscard]] Reply decode(const Handler& handler, const Observation& seen, const Action& action,
                             const Envelope& /*envelope*/) const override {
    const bool exited = seen.ending == Observation::Ending::exited;
    const auto failure = [&](std::string what) {
      return Reply{handler.block_on_failure ? Outcome::deny : Outcome::fail_open, std::move(what)};
    };
    if (handler.async || announces_async(seen.out)) return {};
    if (!exited && seen.ending != Observation::Ending::signalled) return failure("the hook did not answer");
    // Exit status 2 is neither a deny nor a failure here.
    const bool failed = !exited || (seen.code != 0 && seen.code != 2);
    const auto decision = decision_in(seen.out);
    if (failed && (handler.block_on_failure || (decision && decision->is_null())))
      return failure(valid_utf8(seen.err));
    if (!decision) return failure(decision.error());
    if (decision->is_null()) return {};
    if (member_is(*decision, "behavior", "deny"))
      return {Outcome::deny, string_member(*decision, "message"), std::nullopt,
              member_is(*decision, "interrupt", true)};
    const Json* input = find_member(*decision, "updatedInput");
    if (input == nullptr || input->empty()) return {Outcome::allow};
    const auto problem = rewrite_problem({tool_call_of(action).tool_name, *input});
    return problem.empty() ? Reply{Outcome::allow, "", *input}
                           : Reply{Outcome::deny, "updatedInput does not fit the tool: " + problem};
  }

  // The first hook to decide wins. Which one that is depends on timing, so an approval is taken to win.
  [[nodiscard]] Reply combine(const std::vector<Reply>& replies) const override {
    const auto approval = std::ranges::find(replies, Outcome::allow, &Reply::outcome);
    return approval == replies.end() ? Protocol::combine(replies) : *approval;
  }

  [[nodiscard]] std::optional<IgnoredDeny> diagnose(const Handler& handler,
                                                    const Observation& seen) const override {
    const Diagnosis diagnosis(traits);
    const auto output = js_trim(seen.out);
    const auto json = parse_client_json(output).value_or(Json());
    const auto decision = decision_in(output);
    // To leave the prompt to the user is what "ask" means.
    if (js_search(R"re("(behavior|permissionDecision|decision)"\s*:\s*"ask")re", output) ||
        (decision && !decision->is_null() && !handler.async))
      return std::nullopt;
    if (json.is_object() && refuses(json, output)) {
      if (handler.async || member_is(json, "async", true))
        return diagnosis.ignored(
            "async", "Claude Code does not wait for an async hook, so its answer decides nothing.",
            "Remove `async`.");
      if (refusing_key(json) == "behavior" && !decision)
        return diagnosis.ignored("invalid-decision",
                                 decision.error() + ", so Claude Code drops the whole reply.");
      return diagnosis.ignored("other-event-form",
                               "For PermissionRequest, Claude Code reads only "
                               "hookSpecificOutput.decision.behavior, so the prompt stays.");
    }
    if (seen.ending == Observation::Ending::exited && seen.code == 2)
      return diagnosis.ignored("exit-status",
                               "For PermissionRequest, exit status 2 decides nothing, so the prompt stays.");
    if (auto found = json.is_object() ? std::nullopt : diagnosis.of_text(output)) return found;
    return diagnosis.of_other_signs(seen);
  }
};

}  // namespace

const Protocol& permission_request() {
  static const PermissionRequest protocol;
  return protocol;
}

}  // namespace guardfuzz::claude
