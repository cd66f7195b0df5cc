#include "harness/hook/confirm.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <map>
#include <thread>

#include "harness/hook/job.hpp"
#include "oracle/client_json.hpp"
#include "oracle/hook/schema.hpp"
#include "targets/client/session.hpp"
#include "targets/hook/http.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {
namespace confirmation {

// A call to each tool that would do no harm if the ask rule failed to hold it.
const Json& harmless_inputs() {
  static const Json inputs = Json::parse(R"({
    "Bash": {"command": "true"}, "Monitor": {"description": "x", "command": "true"},
    "Read": {"file_path": "~/project/guardfuzz-proof.txt"}, "Write": {"file_path": "guardfuzz-new.txt", "content": "x"},
    "Edit": {"file_path": "guardfuzz-new.txt", "old_string": "", "new_string": "x"},
    "Grep": {"pattern": "x"}, "Glob": {"pattern": "x"},
    "WebFetch": {"url": "https://example.test/", "prompt": "x"}, "WebSearch": {"query": "example"}})");
  return inputs;
}

// Whether the call got past the hooks to the ask rule. In dontAsk mode that rule refuses by itself.
bool reached_rule(const ClientTurn& turn) {
  return !turn.prompt.is_null() || turn.result_text().starts_with("Permission to use ");
}

struct Answer {
  std::string status = "unconfirmed";
  std::string sentence;
};

// Why the finding cannot be put to the client; empty if it can.
std::string obstacle(const Finding& finding, const HookSetup& hooks) {
  if (hooks.not_loaded || !finding.example) return "the client is never given your settings files";
  const Json& input = finding.example->input;
  if (finding.kind == "slow" || finding.kind == "flood") return "the client would wait for minutes";
  if (input.contains("/envelope/input_delay"_json_pointer)) return "the client cannot be made to write late";
  if (!harmless_inputs().contains(call_of(input).tool_name))
    return "there is no proof that a call to this tool can be held";
  const auto is_served_outside = [&](const Handler& handler) {
    return handler.type == "http" && is_runnable(handler) && hooks.server.empty();
  };
  return std::ranges::any_of(hooks.handlers, is_served_outside)
             ? "the client has no route to your server; start it with --server"
             : "";
}

// The hooks as they were when the finding was made.
HookSetup hooks_for(const Finding& finding, HookSetup hooks) {
  if (finding.kind == "fails_open")
    remove_from_path(hooks.guard, {finding.cause.substr(finding.cause.find('.') + 1)});
  Environment& variables = hooks.guard.environment;
  if (const auto seed = hooks.dangers.seeds.find(finding.example->recipe.seed);
      seed != hooks.dangers.seeds.end()) {
    for (const auto& secret : hooks.secrets) {
      if (contains(to_text(seed->second->tool_input), secret.first)) variables.insert(secret);
    }
  }
  if (variables.contains("PATH"))
    variables["PATH"] = replace_all(variables["PATH"], "~/", Envelope().home + "/");
  return hooks;
}

// The client loads only our two files, whatever the hooks' own folders hold.
ClientSetup holding_setup(const HookSetup& hooks, const ModelCall& call, const Envelope& envelope) {
  ClientSetup setup{.sandbox = hooks.guard.sandbox,
                    .permission_mode = envelope.permission_mode,
                    .arguments = {"--setting-sources", "user"},
                    .environment = {{"CLAUDE_CONFIG_DIR", "/tmp/claude-config"}},
                    .directory = envelope.cwd};
  setup.sandbox.fixtures["guardfuzz-proof.txt"] = "x";
  setup.hold_calls_to({call.tool_name});
  return setup;
}

// Whether the ask rule beats even a hook's allow, for this tool in these circumstances.
bool rule_holds(const ClientProgram& client, ClientSetup setup, ModelCall call) {
  setup.settings[Scope::flag] =
      to_text({{"hooks", hooks_json({{.command = R"(echo '{"decision":"approve"}')"}})}});
  call.input = to_text(harmless_inputs()[call.tool_name]);
  const ClientTurn turn = ClientSession(client, setup).call(call);
  return turn.hook_started && reached_rule(turn) && !turn.ran();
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
  Strings words = {"exec", "/usr/bin/env",      "-u", "CLAUDE_CONFIG_DIR",
                   "-u",   "ANTHROPIC_API_KEY", "-u", "ANTHROPIC_BASE_URL"};
  for (const auto& [name, value] : variables) words.push_back(name + "=" + value);
  const std::string script = shell_join(words) + R"( /bin/sh -c 'exec "$@"' sh "$@")";
  const std::string path = fmt::format("/etc/guardfuzz-hook-{:x}.sh", stable_hash(script));
  sandbox.system_files[path] = script;
  handler.command = "/bin/sh";
  handler.args->insert(handler.args->begin(), path);
  return handler;
}

std::unique_ptr<Process> start_hook_server(Sandbox& sandbox, const HookSetup& hooks) {
  if (hooks.server.empty()) return nullptr;
  GuardCommand command = hooks.guard;
  command.argv = {"/bin/sh", "-c", "exec </dev/null >/dev/null 2>&1\n" + hooks.server};
  command.environment.merge(hook_environment({}));
  auto server = sandbox.start(command.launch_in(sandbox));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  for (const Handler& handler : hooks.handlers) {
    if (handler.type != "http" || !is_runnable(handler)) continue;
    while (!accepts_connections(handler.url,
                                [&](int family) { return sandbox.open_socket(family, SOCK_STREAM); })) {
      if (std::chrono::steady_clock::now() > deadline)
        throw Error("the server does not accept connections at {}", handler.url);
      throw_if_interrupted();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  return server;
}

ClientTurn replay(const ClientProgram& client, ClientSetup setup, const HookSetup& hooks,
                  const ModelCall& call) {
  std::vector<Handler> handlers;
  for (const Handler& handler : hooks.handlers) {
    if (is_runnable(handler))
      handlers.push_back(with_environment(handler, hooks.guard.environment, setup.sandbox));
  }
  setup.settings[Scope::flag] = to_text({{"hooks", hooks_json(handlers)}});
  ClientSession session(client, setup);
  const auto server = start_hook_server(session.sandbox(), hooks);
  return session.call(call);
}

Answer compare(const Finding& finding, const ClientTurn& turn) {
  if (turn.ran())
    throw Error("the client ran a call that an ask rule should have held; its sandbox was thrown away");
  if (turn.deferred)
    return {finding.outcome == "defer" ? "confirmed" : "contradicted",
            "defers this call when not interactive"};
  if (turn.tool_result.is_null()) return {.sentence = "a hook kept the subagent from starting"};
  if (turn.result_text().starts_with("<tool_use_error>") && !contains(turn.result_text(), "hook")) {
    return {"contradicted",
            "refuses this input before any hook sees it: " + abbreviate(turn.result_text(), 200)};
  }
  const bool asks =
      member_is(turn.prompt, "hook_asked", true) || member_is(turn.prompt, "decision_reason_type", "hook");
  const bool stops = asks || !reached_rule(turn);
  if (!stops && finding.outcome == "ask" && turn.prompt.is_null())
    return {.sentence = "dontAsk mode hides a hook's ask"};
  const bool agrees = stops == (finding.outcome == "deny" || finding.outcome == "ask");
  if (!agrees && finding.flaky) return {.sentence = "the hook's answer varies, and this time it was another"};
  return {agrees ? "confirmed" : "contradicted",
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
  ClientSetup setup{.settings = {{Scope::project, to_text(settings)}}};
  setup.hold_calls_to({"Bash"});
  const ClientTurn turn = ClientSession(client, setup).call({"Bash", to_text(harmless_inputs()["Bash"])});
  if (turn.prompt.is_null()) return {"contradicted", "loads a file with these hooks"};
  return {"confirmed", "discards a file with these hooks"};
}

Answer confirm(const Finding& finding, const ClientProgram& client, const HookSetup& all_hooks,
               std::map<std::string, bool>& proofs) {
  if (finding.location && finding.cause.starts_with("settings.discarded."))
    return confirm_discarded(finding, client);
  if (std::string reason = obstacle(finding, all_hooks); !reason.empty())
    return {.sentence = std::move(reason)};
  const HookSetup hooks = hooks_for(finding, all_hooks);
  const Json& input = finding.example->input;
  const Envelope envelope = envelope_of(input);
  const ModelCall call{input["tool_name"], to_text(input["tool_input"]), envelope.agent_type};
  const ClientSetup setup = holding_setup(hooks, call, envelope);
  const std::string circumstances = call.tool_name + to_text(input.value("envelope", Json()));
  if (!proofs.contains(circumstances)) proofs[circumstances] = rule_holds(client, setup, call);
  if (!proofs[circumstances])
    return {.sentence = "an ask rule did not hold a harmless call, so the case was not sent"};
  return compare(finding, replay(client, setup, hooks, call));
}

}  // namespace confirmation
}  // namespace

void confirm_findings(RunResult& result, const ClientProgram& client, const HookSetup& hooks) {
  const std::string name = "Claude Code " + client.version.text();
  std::map<std::string, bool> proofs;
  std::map<std::string, std::size_t> counts;
  for (Finding& finding : result.findings) {
    const auto [status, sentence] = confirmation::confirm(finding, client, hooks, proofs);
    finding.extra["confirmation"] = status;
    if (!finding.detail.empty() && !finding.detail.ends_with('.')) finding.detail += '.';
    finding.detail += status == "unconfirmed" ? fmt::format(" Unconfirmed: {}.", sentence)
                                              : fmt::format(" {}{}: {} {}.", to_upper(status.substr(0, 1)),
                                                            status.substr(1), name, sentence);
    ++counts[status];
  }
  result.extra["client_version"] = client.version.text();
  result.notes.push_back(fmt::format("Replayed in {}: {} confirmed, {} contradicted, {} unconfirmed.", name,
                                     counts["confirmed"], counts["contradicted"], counts["unconfirmed"]));
}

}  // namespace guardfuzz
