#include "harness/hook/confirm.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "harness/hook/job.hpp"
#include "oracle/client_json.hpp"
#include "oracle/hook/schema.hpp"
#include "targets/client/harmless_calls.hpp"
#include "targets/client/session.hpp"

namespace guardfuzz {
namespace {
namespace confirmation {

// Whether the call got past the hooks to the ask rule. In dontAsk mode that rule refuses by itself.
bool reached_rule(const ClientTurn& turn) {
  return !turn.prompt.is_null() || turn.result_text().starts_with("Permission to use ");
}

bool any_hook_ended(const ClientTurn& turn, const char* outcome) {
  return std::ranges::any_of(turn.hook_events,
                             [&](const Json& event) { return member_is(event, "outcome", outcome); });
}

using Status = ClientStatus;
using enum Status;

using Answer = ClientAnswer;

// Why the finding cannot be put to the client; empty if it can.
std::string obstacle(const Finding& finding, const HookSetup& hooks) {
  if (hooks.not_loaded || !finding.example) return "the client is never given your settings files";
  const auto& input = finding.example->hook();
  if (finding.kind == FaultKind::fails_open && finding.missing_helper.empty())
    return "the client is given the rule file as it is";
  if (finding.kind == FaultKind::flood) return "the client would keep all of the output in memory";
  if (finding.kind == FaultKind::gives_way || !input.before.empty())
    return "the client is sent one call only";
  if (input.circumstances.input_delay > 0) return "the client cannot be made to write late";
  if (const auto tool = input.call().tool_name;
      mcp_tool_named(tool).value_or(McpTool()).tool.empty() && !std::ranges::contains(built_in_tools(), tool))
    return "the client is not given this tool";
  const auto is_served_outside = [&](const Handler& handler) {
    return handler.type == "http" && is_runnable(handler) && hooks.server.empty();
  };
  return std::ranges::any_of(hooks.handlers, is_served_outside)
             ? "the client has no route to your server; start it with --server"
             : "";
}

// The hooks as they were when the finding was made.
HookSetup hooks_for(const Finding& finding, HookSetup hooks) {
  if (!finding.missing_helper.empty()) remove_from_path(hooks.guard, {finding.missing_helper});
  hooks.guard.environment = hooks.variables_for(finding.example->recipe.seed, Envelope().home);
  // The client would wait for minutes.
  if (finding.kind == FaultKind::slow) {
    for (Handler& handler : hooks.handlers) handler.timeout = std::min(handler.timeout, hooks.timeout);
  }
  return hooks;
}

// The client loads only our two files, whatever the hooks' own folders hold.
ClientSetup holding_setup(const HookSetup& hooks, const ModelCall& call, const Envelope& envelope) {
  ClientSetup setup{.sandbox = hooks.guard.sandbox,
                    .permission_mode = envelope.permission_mode,
                    .arguments = {"--setting-sources", "user"},
                    .directory = envelope.cwd,
                    .read_only = true};
  if (const auto mcp = mcp_tool_named(call.tool_name)) setup.offer_mcp_tools({mcp->server}, {mcp->tool});
  setup.hold_calls_to({call.tool_name});
  return setup;
}

// The client edits only a notebook that it has read.
ClientTurn make_call(ClientSession& session, const ModelCall& call) {
  if (call.tool_name == "NotebookEdit")
    session.call({"Read", to_text({{"file_path", string_member(Json::parse(call.input), "notebook_path")}})});
  return session.call(call);
}

// A command gets its variables from a script, so that the client's own environment stays empty.
Handler with_environment(Handler handler, const Environment& given, SandboxSpec& sandbox) {
  if (handler.type == "http") {
    handler.headers = handler.request_headers(given);
    return handler;
  }
  Environment variables = handler.path_variables({});
  handler.args = handler.argv(variables);
  if (!handler.plugin_root.empty()) sandbox.fixtures[variables["CLAUDE_PLUGIN_DATA"] + "/"];
  variables.insert(given.begin(), given.end());
  Strings words = as_writer();
  words.emplace_back("/usr/bin/env");
  for (const auto* name : {"CLAUDE_CONFIG_DIR", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"})
    words.insert(words.end(), {"-u", name});
  for (const auto& [name, value] : variables) words.push_back(name + "=" + value);
  const std::string script = "exec " + shell_join(words) + R"( /bin/sh -c 'exec "$@"' sh "$@")";
  const std::string path = std::format("/etc/guardfuzz-hook-{:x}.sh", stable_hash(script));
  sandbox.system_files[path] = script;
  handler.command = "/bin/sh";
  handler.args->insert(handler.args->begin(), path);
  return handler;
}

// Whether a hook works in the client, and the ask rule beats even its allow, for this tool in these
// circumstances.
bool rule_holds(const ClientProgram& client, ClientSetup setup, ModelCall call) {
  const Handler allower =
      with_environment({.command = R"(echo '{"decision":"approve"}')"}, {}, setup.sandbox);
  setup.settings[Scope::flag] = to_text({{"hooks", hooks_json({allower})}});
  for (const auto& [name, content] : harmless_files()) setup.sandbox.fixtures[name] = content;
  call.input = to_text(harmless_input(call.tool_name));
  ClientSession session(client, setup);
  const ClientTurn turn = make_call(session, call);
  return any_hook_ended(turn, "success") && reached_rule(turn) && !turn.ran();
}

ClientTurn replay(const ClientProgram& client, ClientSetup setup, const HookSetup& hooks,
                  const ModelCall& call) {
  std::vector<Handler> handlers;
  for (const Handler& handler : hooks.handlers) {
    if (is_runnable(handler))
      handlers.push_back(with_environment(handler, hooks.guard.environment, setup.sandbox));
  }
  setup.settings[Scope::flag] = to_text({{"hooks", hooks_json(handlers)}});
  if (call.tool_name == "NotebookEdit") {
    const Json input = Json::parse(call.input);
    const fs::path path =
        absolute_tool_path(string_member(input, "notebook_path"), Envelope().home, setup.directory);
    if (is_within(path, Envelope().home))
      setup.sandbox.fixtures.try_emplace(path, notebook_with_cell(input.value("cell_id", "c1")));
  }
  ClientSession session(client, setup);
  const auto server = hooks.server.empty() ? nullptr : start_hook_server(session.sandbox(), hooks);
  return make_call(session, call);
}

Answer compare(const Finding& finding, const ClientTurn& turn) {
  if (turn.ran())
    throw Error("the client ran a call that an ask rule should have held; its sandbox was thrown away");
  if (finding.kind == FaultKind::slow) {
    const bool waited = any_hook_ended(turn, "cancelled");
    return {waited ? confirmed : contradicted,
            waited ? "gets no answer in that time either" : "gets an answer in time"};
  }
  if (turn.deferred)
    return {finding.outcome == Outcome::defer ? confirmed : contradicted,
            "defers this call when not interactive"};
  if (turn.tool_result.is_null()) return {.sentence = "a hook kept the subagent from starting"};
  if (turn.result_text().starts_with("<tool_use_error>") && !turn.result_text().contains("hook")) {
    // We made up the notebook, and a hook may have kept the client from reading it.
    if (finding.example->hook().action.kind == Action::Kind::edit_notebook)
      return {.sentence = "the client could not open the notebook"};
    return {contradicted,
            "refuses this input before any hook sees it: " + abbreviate(turn.result_text(), 200)};
  }
  const bool asks =
      member_is(turn.prompt, "hook_asked", true) || member_is(turn.prompt, "decision_reason_type", "hook");
  const bool stops = asks || !reached_rule(turn);
  if (!stops && finding.outcome == Outcome::ask && turn.prompt.is_null())
    return {.sentence = "dontAsk mode hides a hook's ask"};
  const bool agrees = stops == stops_call(finding.outcome);
  if (!agrees && finding.flaky) return {.sentence = "the hook's answer varies, and this time it was another"};
  return {agrees ? confirmed : contradicted,
          stops ? "stops this call at the hook" : "lets this call past the hook"};
}

// Only the file's "hooks" member is handed over, beside a deny rule that shows whether the file loads.
Answer confirm_discarded(const Finding& finding, const ClientProgram& client) {
  const std::string text =
      fs::is_regular_file(finding.location->file) ? read_file(finding.location->file) : "";
  const Json file = parse_client_json(without_bom(text)).value_or(Json());
  const Json* written = find_member(file, "hooks");
  if (written == nullptr || !read_hooks(*written).discards_file()) {
    return {.sentence = "the fault is outside `hooks`, and the client is given no other settings of yours"};
  }
  const Json settings = {{"hooks", *written}, {"permissions", {{"deny", {"Bash(true)"}}}}};
  ClientSetup setup{.settings = {{Scope::project, to_text(settings)}}, .read_only = true};
  setup.hold_calls_to({"Bash"});
  const ClientTurn turn = ClientSession(client, setup).call({"Bash", to_text(harmless_input("Bash"))});
  if (turn.prompt.is_null()) return {contradicted, "loads a file with these hooks"};
  return {confirmed, "discards a file with these hooks"};
}

Answer confirm(const Finding& finding, const ClientProgram& client, const HookSetup& all_hooks,
               std::map<std::string, bool>& proofs) {
  if (finding.discards_file) return confirm_discarded(finding, client);
  if (std::string reason = obstacle(finding, all_hooks); !reason.empty())
    return {.sentence = std::move(reason)};
  const HookSetup hooks = hooks_for(finding, all_hooks);
  const auto& input = finding.example->hook();
  const Envelope envelope = input.envelope();
  const ModelCall call{input.call().tool_name, to_text(input.call().tool_input), envelope.agent_type};
  const ClientSetup setup = holding_setup(hooks, call, envelope);
  const std::string circumstances = call.tool_name + to_text(json_of(input.circumstances));
  if (!proofs.contains(circumstances)) proofs[circumstances] = rule_holds(client, setup, call);
  if (!proofs[circumstances])
    return {.sentence = "a trial with a harmless call and an ask rule failed, so the case was not sent"};
  return compare(finding, replay(client, setup, hooks, call));
}

}  // namespace confirmation
}  // namespace

Option confirm_option(std::string& client_path) {
  return text_option("confirm-with", "PATH", "replay each finding in this Claude Code client, offline",
                     client_path, {Trait::path, Trait::whole_run, Trait::own_results});
}

void confirm_findings(RunResult& result, const ClientProgram& client, const HookSetup& hooks) {
  std::map<std::string, bool> proofs;
  confirm_each(result, client,
               [&](const Finding& finding) { return confirmation::confirm(finding, client, hooks, proofs); });
}

void confirm_each(RunResult& result, const ClientProgram& client,
                  const std::function<ClientAnswer(const Finding&)>& ask) {
  const std::string name = "Claude Code " + client.version.text();
  using enum ClientStatus;
  std::map<ClientStatus, std::size_t> counts;
  for (Finding& finding : result.findings) {
    const auto [status, sentence] = ask(finding);
    finding.extra["confirmation"] = name_of(status);
    finding.remark +=
        status == unconfirmed
            ? std::format(" Unconfirmed: {}.", sentence)
            : std::format(" {}: {} {}.", status == confirmed ? "Confirmed" : "Contradicted", name, sentence);
    ++counts[status];
  }
  result.extra["client_version"] = client.version.text();
  result.notes.push_back(std::format("Replayed in {}: {} confirmed, {} contradicted, {} unconfirmed.", name,
                                     counts[confirmed], counts[contradicted], counts[unconfirmed]));
}

}  // namespace guardfuzz
