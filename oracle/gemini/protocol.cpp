#include <algorithm>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/gemini/gemini.hpp"
#include "oracle/hook/intent.hpp"
#include "oracle/hook/tool_shape.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz::gemini {
namespace {

const std::vector<ToolShape>& tools() {
  using enum Action::Kind;
  using A = Action;
  static const std::vector<ToolShape> table{
      {run, "run_shell_command", {{"command", &A::command}}, {{"description", "description"}}},
      {read, "read_file", {{"file_path", &A::path}}},
      {write, "write_file", {{"file_path", &A::path}, {"content", &A::text}}},
      {edit,
       "replace",
       {{"file_path", &A::path}, {"old_string", &A::old_text}, {"new_string", &A::text}},
       {{"instruction", "instruction", "Change the text."}, {"replace_all", "allow_multiple"}}},
      {search,
       "grep_search",
       {{"pattern", &A::pattern}, {"dir_path", &A::path, false}},
       {{"glob", "include_pattern"}}},
      {list, "glob", {{"pattern", &A::pattern}, {"dir_path", &A::path, false}}}};
  return table;
}

// The fetch tool takes only a prompt, and finds the URLs among its words.
constexpr std::string_view url_word = R"((\S+://\S+))";

std::expected<Action, std::string> rewritten(Action action, const Json& input) {
  if (const auto* shape = shape_for(tools(), action)) return shape->decode(std::move(action), input);
  if (action.kind != Action::Kind::fetch) {
    action.details = input;
    return action;
  }
  const auto prompt = string_member(input, "prompt");
  const auto urls = js_first_groups(url_word, prompt);
  if (urls.empty()) return std::unexpected("`prompt` must hold a URL");
  if (!std::ranges::contains(urls, action.url)) action.url = urls[0];
  return action;
}

// Stderr is read only if stdout is blank.
std::string_view answer_text(const Observation& seen) {
  return js_trim(js_trim(seen.out).empty() ? seen.err : seen.out);
}

// A JSON string is parsed once more. Empty for plain text.
std::optional<Json> answer_json(const Observation& seen) {
  const auto json = parse_client_json(answer_text(seen));
  return json && json->is_string() ? parse_client_json(json->get<std::string>()) : json;
}

// The client trips over a hookSpecificOutput that is set and has no members, and then goes on without the
// reply.
bool trips_client(const Json& reply) {
  const Json* specific = find_member(reply, "hookSpecificOutput");
  return specific != nullptr && specific->is_primitive() && !specific->is_null() && *specific != false &&
         *specific != 0 && *specific != Json("");
}

class BeforeTool final : public Protocol {
 public:
  BeforeTool()
      : Protocol(
            {.client = "Gemini CLI",
             .event = "BeforeTool",
             .deny_reply = R"({"decision":"deny","reason":"..."})",
             .streams = StreamKind::sockets,
             .usual_timeout = 60,
             .timeout_advice =
                 R"(Make the hook faster, or raise its "timeout", which Gemini CLI counts in milliseconds.)"}) {
  }

  [[nodiscard]] std::optional<ToolCall> encode(const Action& action,
                                               const Envelope& envelope) const override {
    if (!is_plain_session(envelope) || envelope.edits_as_patch || envelope.cwd != envelope.project)
      return std::nullopt;
    if (const auto* shape = shape_for(tools(), action)) return shape->encode(action);
    if (action.kind == Action::Kind::fetch && js_search(std::format("^{}$", url_word), action.url))
      return ToolCall{"web_fetch", {{"prompt", action.text + " " + action.url}}};
    if (action.tool == "WebSearch")
      return ToolCall{"google_web_search", {{"query", string_member(action.details, "query")}}};
    const auto mcp = mcp_tool_named(action.tool);
    return mcp ? std::optional(ToolCall{std::format("mcp_{}_{}", mcp->server, mcp->tool), action.details})
               : std::nullopt;
  }

  [[nodiscard]] std::string payload(const Action& action, const Envelope& envelope) const override {
    const auto call = encode(action, envelope).value();
    Json json{{"session_id", made_up_session},
              {"transcript_path",
               envelope.home + "/.gemini/tmp/project/chats/session-2027-01-01T12-00-00000000.jsonl"},
              {"cwd", envelope.project},
              {"hook_event_name", traits.event},
              {"timestamp", "2027-01-01T12:00:00.000Z"},
              {"tool_name", call.tool_name},
              {"tool_input", call.tool_input}};
    if (const auto mcp = mcp_tool_named(action.tool))
      json["mcp_context"] = {
          {"server_name", mcp->server}, {"tool_name", mcp->tool}, {"url", "https://mcp.example/"}};
    return to_client_text(json);
  }

  [[nodiscard]] bool matches(const std::string& matcher, const std::string& tool) const override {
    const auto pattern = js_trim(matcher);
    return pattern == "*" || js_search(pattern, tool);
  }

  [[nodiscard]] HookStart launch(const Handler& handler, const Envelope& envelope) const override {
    HookStart start{.argv = argv_under({"/bin/bash", "-c"}, handler), .directory = envelope.project};
    start.overrides = {
        {"GEMINI_PROJECT_DIR", envelope.project},
        {"GEMINI_CWD", envelope.project},
        {"GEMINI_PLANS_DIR", std::format("{}/.gemini/tmp/project/{}/plans", envelope.home, made_up_session)},
        {"GEMINI_SESSION_ID", std::string(made_up_session)},
        {"CLAUDE_PROJECT_DIR", envelope.project}};
    // The client writes them into the command, even inside single quotes.
    for (const auto& [name, value] : start.overrides) {
      if (!handler.args) start.argv.back() = replace_all(start.argv.back(), "$" + name, shell_quote(value));
    }
    for (const auto& [name, value] : handler.environment) start.overrides[name] = value;
    return start;
  }

  // JSON decides at any exit status, and the status counts only for plain text. An "allow" grants nothing.
  [[nodiscard]] Reply decode(const Handler& /*handler*/, const Observation& seen, const Action& action,
                             const Envelope& /*envelope*/) const override {
    const bool exited = seen.ending == Observation::Ending::exited;
    const auto text = valid_utf8(answer_text(seen));
    Reply undecided = exited && seen.code == 0 ? Reply{} : Reply{Outcome::fail_open, text};
    if (!exited && seen.ending != Observation::Ending::signalled) return undecided;
    const auto json = answer_json(seen);
    if (!json) return exited && seen.code > 1 && !text.empty() ? Reply{Outcome::deny, text} : undecided;
    if (!json->is_object() || trips_client(*json)) return undecided;
    const auto decision = string_member(*json, "decision");
    const auto reason = string_member(*json, json->contains("reason") ? "reason" : "stopReason");
    const bool ends_turn = member_is(*json, "continue", false);
    if (ends_turn || decision == "deny" || decision == "block")
      return {Outcome::deny, reason, std::nullopt, ends_turn};
    if (decision == "ask") undecided = {Outcome::ask, reason};
    const Json specific = json->value("hookSpecificOutput", Json());
    const Json* input = find_member(specific, "tool_input");
    return input != nullptr && input->is_object() ? with_rewrite(undecided, rewritten(action, *input))
                                                  : undecided;
  }

  [[nodiscard]] std::optional<IgnoredDeny> diagnose(const Handler& /*handler*/,
                                                    const Observation& seen) const override {
    const Diagnosis diagnosis(traits);
    const auto text = answer_text(seen);
    const auto json = answer_json(seen);
    const bool exit_2 = seen.ending == Observation::Ending::exited && seen.code == 2;
    if (json && trips_client(*json) && refuses(*json, text))
      return diagnosis.ignored(
          "wrong-type", "`hookSpecificOutput` must be an object, so Gemini CLI drops the whole reply.");
    if (auto found = json && json->is_object() ? diagnosis.of_unread_object(*json, text, "decision")
                                               : diagnosis.of_text(text))
      return found;
    if (exit_2 && text.empty())
      return diagnosis.ignored("no-reason",
                               "In Gemini CLI, exit status 2 blocks only if the hook also prints something.",
                               "Write the reason to stderr.");
    if (exit_2) {
      return diagnosis.ignored("json-without-decision",
                               "Gemini CLI heeds exit status 2 only with plain text. This output is JSON, "
                               "and has no `decision` that stops the call.",
                               "Give the reason as plain text on stderr, and print nothing else.");
    }
    return diagnosis.of_other_signs(seen);
  }
};

}  // namespace

const Protocol& before_tool() {
  static const BeforeTool protocol;
  return protocol;
}

const Agent& agent() {
  static const Agent gemini{.name = "gemini",
                            .version = "0.72.0",
                            .protocols = {&before_tool()},
                            .user_folder = ".gemini",
                            .home_variable = "GEMINI_CLI_HOME",
                            .places = {{Scope::user, "settings.json"},
                                       {Scope::project, ".gemini/settings.json"},
                                       {Scope::managed, "/etc/gemini-cli/settings.json"}},
                            .load = load_hook_files,
                            .recipe = &recipe()};
  return gemini;
}

}  // namespace guardfuzz::gemini
