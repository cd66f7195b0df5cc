#include "targets/client/deciding_client.hpp"

#include <mutex>
#include <set>

#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view prefix_mark = "guardfuzz-ran-nothing";

ClientSetup with_idle_prefix(ClientSetup setup) {
  const Envelope place;
  setup.sandbox.fixtures["~/.idle-prefix"] = std::format("#!/bin/sh\necho {}\n", prefix_mark);
  setup.environment["CLAUDE_CODE_SHELL_PREFIX"] = place.home + "/.idle-prefix";
  setup.sandbox.fixtures["~/.claude.json"] =
      to_text({{"projects", {{place.project, {{"hasTrustDialogAccepted", true}}}}}});
  return setup;
}

// Once for each client, in a session with no settings that could stop the trial.
void prove_prefix(const ClientProgram& program) {
  static std::mutex mutex;
  static std::set<fs::path> proven;
  const std::scoped_lock lock(mutex);
  if (proven.contains(program.path)) return;
  ClientSession session(program, with_idle_prefix({}));
  const ClientTurn turn =
      session.call({.tool_name = "Bash", .input = R"({"command": "touch proof"})", .approve = true});
  if (!turn.result_text().contains(prefix_mark) || session.shell("exec ls").contains("proof"))
    throw Error(
        "this client ignores CLAUDE_CODE_SHELL_PREFIX, so it cannot be asked about a command without running "
        "it");
  proven.insert(program.path);
}

}  // namespace

DecidingClient::DecidingClient(const ClientProgram& program, ClientSetup setup)
    : session_(program, with_idle_prefix(std::move(setup))) {
  prove_prefix(program);
}

DecidingClient::Answer DecidingClient::decide(const ToolCall& call) {
  // The prefix is proven for Bash alone, and the client judges Monitor's command by the same rules.
  const bool watches = call.tool_name == "Monitor" && call.tool_input.contains("command");
  const ClientTurn turn = watches
                              ? session_.call({"Bash", to_text({{"command", call.tool_input["command"]}})})
                              : session_.call({call.tool_name, to_text(call.tool_input)});
  if (!turn.prompt.is_null()) return {Decision::ask, string_member(turn.prompt, "decision_reason")};
  const std::string words = turn.result_text();
  if (turn.ran()) return {Decision::allow, ""};
  if (words.starts_with("Auto mode is unavailable")) return {Decision::ask, words};
  if (!words.starts_with("Exit code") &&
      js_search("denied|deny rule|No such tool|hook error|symbolic link|symlink", words))
    return {Decision::deny, words};
  return {words.starts_with("<tool_use_error>") || turn.tool_result.is_null()
              ? std::nullopt
              : std::optional(Decision::allow),
          words};
}

}  // namespace guardfuzz
