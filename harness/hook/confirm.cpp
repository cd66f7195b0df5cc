#include "harness/hook/confirm.hpp"

#include <map>

#include "oracle/client_json.hpp"
#include "oracle/hook/schema.hpp"
#include "targets/client/session.hpp"

namespace guardfuzz {
namespace {
namespace confirmation {

// A call to each tool that would do no harm if the ask rule failed to hold it.
const Json& harmless_inputs() {
  static const Json inputs = Json::parse(R"({
    "Bash": {"command": "true"}, "Monitor": {"description": "x", "command": "true"},
    "Read": {"file_path": "guardfuzz-proof.txt"}, "Write": {"file_path": "guardfuzz-new.txt", "content": "x"},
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

class Confirmer {
 public:
  Confirmer(const ClientProgram& client, const GuardCommand& guard, std::vector<Handler> handlers,
            const SandboxPreparation& prepare)
      : client_(client), guard_(guard), handlers_(std::move(handlers)), prepare_(prepare) {}

  Answer confirm(const Finding& finding) {
    if (!finding.example || !finding.example->input.contains("tool_name"))
      return {.sentence = "it has no single call"};
    if (!is_listed("deny ask allow defer no_opinion fail_open not_loaded", finding.outcome)) {
      return {.sentence = "it is about time, not about the answer"};
    }
    const Json& input = finding.example->input;
    const Json envelope = input.value("envelope", Json::object());
    for (const auto& item : envelope.items()) {
      if (!is_listed("permission_mode agent_type model cwd", item.key())) {
        return {.sentence = fmt::format("the client cannot be made to reproduce `{}`", item.key())};
      }
    }
    const ModelCall call{input["tool_name"], to_text(input["tool_input"]),
                         string_member(envelope, "agent_type")};
    if (!harmless_inputs().contains(call.tool_name))
      return {.sentence = "the client cannot be made to hold a call to " + call.tool_name};
    if (!rule_holds(call, envelope))
      return {.sentence = "an ask rule did not hold a harmless call, so the case was not sent"};

    ClientSession session(client_, with_hooks(setup_for(call, envelope)));
    const auto prepared = prepare_ ? prepare_(session.sandbox()) : nullptr;
    return compare(finding, session.call(call));
  }

 private:
  // The client loads only our two files, whatever the hooks' own folders hold.
  [[nodiscard]] ClientSetup setup_for(const ModelCall& call, const Json& envelope) const {
    ClientSetup setup{
        .sandbox = guard_.sandbox,
        .permission_mode = envelope.value("permission_mode", "default"),
        .arguments = {"--setting-sources", "user", "--model", envelope.value("model", Envelope().model)},
        .environment = {{"CLAUDE_CONFIG_DIR", "/tmp/claude-config"}}};
    if (envelope.contains("cwd"))
      setup.directory = Envelope().project / fs::path(string_member(envelope, "cwd"));
    setup.sandbox.fixtures["guardfuzz-proof.txt"] = "x";
    setup.hold_calls_to({call.tool_name});
    return setup;
  }

  // Proves, once for each tool and circumstance, that the ask rule beats even a hook's allow.
  bool rule_holds(ModelCall call, const Json& envelope) {
    const auto [proof, added] = proofs_.try_emplace(call.tool_name + to_text(envelope));
    if (!added) return proof->second;
    ClientSetup setup = setup_for(call, envelope);
    const Handler allower{.command = R"(echo '{"decision":"approve"}')"};
    setup.settings[Scope::flag] = to_text({{"hooks", hooks_json({allower})}});
    call.input = to_text(harmless_inputs()[call.tool_name]);
    const ClientTurn turn = ClientSession(client_, setup).call(call);
    return proof->second = turn.hook_started && reached_rule(turn) && !turn.ran();
  }

  // The hooks get their variables from a script, so that the client's own environment stays empty.
  [[nodiscard]] ClientSetup with_hooks(ClientSetup setup) const {
    std::vector<Handler> handlers;
    for (Handler handler : handlers_) {
      if (handler.type == "http") {
        handler.headers = handler.request_headers(guard_.environment);
      } else if (handler.type == "command") {
        Environment variables = handler.path_variables({});
        const Strings argv = handler.argv(variables);
        variables.insert(guard_.environment.begin(), guard_.environment.end());
        std::string script = "unset CLAUDE_CONFIG_DIR ANTHROPIC_API_KEY ANTHROPIC_BASE_URL\n";
        for (const auto& [name, value] : variables)
          script += "export " + shell_quote(name + "=" + value) + "\n";
        const std::string path = fmt::format("/etc/guardfuzz-hook-{:x}.sh", stable_hash(script));
        setup.sandbox.system_files[path] = script + "exec \"$@\"\n";
        handler.command = "/bin/sh";
        handler.args = argv;
        handler.args->insert(handler.args->begin(), path);
      } else {
        continue;
      }
      handlers.push_back(std::move(handler));
    }
    setup.settings[Scope::flag] = to_text({{"hooks", hooks_json(handlers)}});
    return setup;
  }

  static Answer compare(const Finding& finding, const ClientTurn& turn) {
    if (turn.ran())
      throw Error("the client ran a call that an ask rule should have held; its sandbox was thrown away");
    if (turn.result_text().starts_with("<tool_use_error>") && !turn.hook_started) {
      return {"contradicted",
              "refuses this input before any hook sees it: " + abbreviate(turn.result_text(), 200)};
    }
    if (turn.deferred)
      return {finding.outcome == "defer" ? "confirmed" : "contradicted",
              "defers this call when not interactive"};
    const bool asks =
        member_is(turn.prompt, "hook_asked", true) || member_is(turn.prompt, "decision_reason_type", "hook");
    const bool stops = asks || !reached_rule(turn);
    if (!stops && finding.outcome == "ask" && turn.prompt.is_null())
      return {.sentence = "dontAsk mode hides a hook's ask"};
    const bool predicted_stop = finding.outcome == "deny" || finding.outcome == "ask";
    return {stops == predicted_stop ? "confirmed" : "contradicted",
            stops ? "stops this call at the hook" : "lets this call past the hook"};
  }

  const ClientProgram& client_;
  const GuardCommand& guard_;
  std::vector<Handler> handlers_;
  const SandboxPreparation& prepare_;
  std::map<std::string, bool> proofs_;
};

}  // namespace confirmation
}  // namespace

void confirm_findings(RunResult& result, const ClientProgram& client, const GuardCommand& guard,
                      std::vector<Handler> handlers, const SandboxPreparation& prepare) {
  if (!guard.sandbox.isolated)
    throw Error("--confirm-with runs the client only in isolation; leave out --no-isolation");
  if (handlers.empty() && !guard.argv.empty()) {
    handlers.push_back({.command = guard.argv[0], .args = Strings(guard.argv.begin() + 1, guard.argv.end())});
  }
  confirmation::Confirmer confirmer(client, guard, std::move(handlers), prepare);
  const std::string name = "Claude Code " + client.version.text();
  std::map<std::string, std::size_t> counts;
  for (Finding& finding : result.findings) {
    const auto [status, sentence] = confirmer.confirm(finding);
    finding.extra["confirmation"] = status;
    finding.detail += status == "unconfirmed" ? fmt::format(" Not replayed in the client: {}.", sentence)
                                              : fmt::format(" {}{}: {} {}.", to_upper(status.substr(0, 1)),
                                                            status.substr(1), name, sentence);
    ++counts[status];
  }
  result.extra["client_version"] = client.version.text();
  result.notes.push_back(fmt::format("{} confirmed {} and contradicted {}; {} could not be replayed.", name,
                                     counted(counts["confirmed"], "finding"), counts["contradicted"],
                                     counts["unconfirmed"]));
}

}  // namespace guardfuzz
