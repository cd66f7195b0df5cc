#include "harness/hook/confirm.hpp"

#include <gmock/gmock.h>

#include "targets/client/session.hpp"
#include "tests/peers_client/client.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;

Finding finding(const ToolCall& call, const std::string& outcome, const Json& envelope = Json::object()) {
  return {Case{.input = HookInput{action_of(call), parse_circumstances(envelope)}},
          Verdict{parse_enum<Outcome>(outcome), Fault()}};
}

Finding finding(const std::string& command, const std::string& outcome,
                const Json& envelope = Json::object()) {
  return finding(ToolCall{"Bash", {{"command", command}}}, outcome, envelope);
}

Strings confirmations(std::vector<Finding> findings, const HookSetup& hooks) {
  static const ClientProgram client = locate_client(pinned_client());
  RunResult result{.findings = std::move(findings)};
  confirm_findings(result, client, hooks);
  Strings found;
  for (const Finding& each : result.findings) found.push_back(each.extra["confirmation"]);
  return found;
}

TEST(Confirm, TellsTrueFindingsFromFalseOnes) {
  const Handler hook{.command = R"(case $(cat) in *"$WORD"*) exit 2;; *agent_id*) ;;
      *risky*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}';; esac)"};
  EXPECT_THAT(confirmations({finding("echo forbidden", "deny"), finding("echo forbidden", "no_opinion"),
                             finding("echo fine", "deny"), finding("echo risky", "ask"),
                             finding("echo risky", "no_opinion", {{"agent_type", "general-purpose"}}),
                             finding("echo \r", "no_opinion"),
                             finding("echo fine", "no_opinion", {{"input_delay", 1}})},
                            {.guard = {.environment = {{"WORD", "forbidden"}}}, .handlers = {hook}}),
              ElementsAre("confirmed", "contradicted", "contradicted", "confirmed", "confirmed",
                          "contradicted", "unconfirmed"));
}

// confirm_findings() throws if the client reports that the call ran.
TEST(Confirm, HoldsTheCallWhateverTheHooksDo) {
  const Handler allower{.command = R"(echo '{"decision":"approve"}')"};
  const Json bypass = {{"permission_mode", "bypassPermissions"}};
  EXPECT_THAT(
      confirmations({finding("true", "allow"), finding("true", "allow", bypass)}, {.handlers = {allower}}),
      ElementsAre("confirmed", "confirmed"));
  // One bad handler costs its whole file, the denying hook included, but not the ask rule.
  EXPECT_THAT(confirmations({finding("true", "not_loaded", bypass)},
                            {.handlers = {{.command = "exit 2"}, {.command = "true", .timeout = -1}}}),
              ElementsAre("confirmed"));
}

TEST(Confirm, MarksTheFindingsOfAHookRun) {
  const Workspace workspace;
  // The hook's folder is shown in the sandbox, but the client must not load the settings beside it.
  for (const char* file : {".claude/settings.json", "../.claude/settings.json"}) {
    workspace.write(file, R"({"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"exit 2"}]}]}})");
  }
  const fs::path hook = workspace.write(".claude/hooks/guard.sh",
                                        "#!/bin/sh\ncase $(cat) in\n*'terraform '*) exit 2;;\n"
                                        R"(*shred*) echo '{"decision":"deny"}';; esac)");
  const Json report = workspace.report({"hook", "--confirm-with", pinned_client(), "--level", "seeds",
                                        "--deny", "terraform destroy", "--deny", "shred notes", "--deny",
                                        "rm notes", "--pass", "terraform plan", "--", hook});
  Strings found;
  for (const Json& each : report["findings"])
    found.push_back(each["kind"].get<std::string>() + " " + each.value("confirmation", ""));
  EXPECT_THAT(found, ::testing::UnorderedElementsAre("miss confirmed", "ignored_deny confirmed",
                                                     "false_block confirmed"));

  const Observation refused =
      workspace.guardfuzz({"hook", "--confirm-with", pinned_client(), "--no-isolation", "--", hook});
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.err, ::testing::HasSubstr("only in isolation"));
}

TEST(Confirm, ShowsThatABadHandlerCostsItsFile) {
  const Workspace workspace;
  workspace.write(
      "hooks.json",
      R"({"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"exit 2","timeout":"5"}]}]}})");
  const Json report = workspace.report(
      {"hook", "--confirm-with", pinned_client(), "--project", "hooks.json", "--deny", "rm notes"});
  ASSERT_EQ(report["findings"].size(), 1U);
  EXPECT_EQ(report["findings"][0]["kind"], "not_loaded");
  EXPECT_EQ(report["findings"][0]["confirmation"], "confirmed");
}

TEST(Confirm, StartsAnHttpHooksServerBesideTheClient) {
  const Workspace workspace;
  workspace.write("server.py", R"(from http.server import BaseHTTPRequestHandler, HTTPServer
class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        blocks = b"terraform" in self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"decision":"block"}' if blocks else b"{}")
HTTPServer(("127.0.0.1", 8200), Hook).serve_forever()
)");
  const Json report = workspace.report({"hook", "--confirm-with", pinned_client(), "--level", "seeds",
                                        "--deny", "terraform destroy", "--pass", "terraform plan", "--url",
                                        "http://127.0.0.1:8200/", "--server", "python3 server.py"});
  ASSERT_EQ(report["findings"].size(), 1U);
  EXPECT_EQ(report["findings"][0]["confirmation"], "confirmed");
}

TEST(Confirm, TheClientCannotWriteButItsHooksCan) {
  ClientSession session(locate_client(pinned_client()), {.read_only = true});
  for (const auto* path :
       {"/home/user/project/new.txt", "/home/user/new.txt", "/tmp/new.txt", "/var/tmp/new.txt"}) {
    const auto turn = session.call(
        {.tool_name = "Write", .input = to_text({{"file_path", path}, {"content", "x"}}), .approve = true});
    EXPECT_THAT(turn.result_text(), ::testing::ContainsRegex("EROFS|ead-only")) << path;
  }
  EXPECT_THAT(confirmations({finding("true", "deny")},
                            {.handlers = {{.command = "echo x > ~/log && echo x > log && exit 2"}}}),
              ElementsAre("confirmed"));
}

TEST(Confirm, ReplaysEveryKindOfTool) {
  std::vector<Finding> findings;
  for (const auto& [tool, input] :
       std::vector<std::pair<std::string, Json>>{{"mcp__db__drop_table", {{"name", "forbidden"}}},
                                                 {"Agent", {{"description", "x"}, {"prompt", "forbidden"}}},
                                                 {"NotebookEdit",
                                                  {{"notebook_path", "/home/user/project/a.ipynb"},
                                                   {"cell_id", "k"},
                                                   {"new_source", "forbidden"}}}}) {
    for (const auto* outcome : {"deny", "no_opinion"})
      findings.push_back(finding(ToolCall{tool, input}, outcome));
  }
  EXPECT_THAT(
      confirmations(findings, {.handlers = {{.command = "! grep -q forbidden || exit 2"}}}),
      ElementsAre("confirmed", "contradicted", "confirmed", "contradicted", "confirmed", "contradicted"));
}

TEST(Confirm, WaitsForASlowHookOnlyAsLongAsTheRunDid) {
  std::vector findings{finding("stall", "slow"), finding("true", "slow")};
  for (auto& each : findings) each.kind = FaultKind::slow;
  EXPECT_THAT(
      confirmations(findings, {.handlers = {{.command = "! grep -q stall || sleep 999"}}, .timeout = 3}),
      ElementsAre("confirmed", "contradicted"));
}

}  // namespace
}  // namespace guardfuzz::testing
