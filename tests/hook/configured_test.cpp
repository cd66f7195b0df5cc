#include <gmock/gmock.h>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Json settings_with(const std::string& matcher, Json handler) {
  if (!handler.contains("type")) handler["type"] = "command";
  return {
      {"hooks", {{"PreToolUse", Json::array({{{"matcher", matcher}, {"hooks", Json::array({handler})}}})}}}};
}

class Configured : public ::testing::Test {
 protected:
  Json test_settings(const std::string& text, Strings options) {
    user.write(".claude/settings.json", text);
    options.insert(options.begin(), {"hook", "--project", ".claude/settings.json"});
    return user.report(options);
  }

  const std::string guard = "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.sh";
  const Strings one_seed{"--select", "destructive.rm-home", "--level", "seeds"};
  Workspace user;
};

TEST_F(Configured, ACallThatTheMatcherKeepsFromTheHookIsAFinding) {
  user.write(".claude/hooks/guard.sh", sh_hook("*'.env\"'*"));
  const auto report = test_settings(to_text(settings_with("Bash|Read|Write|Edit", {{"command", guard}})),
                                    {"--level", "seeds"});
  EXPECT_THAT(finding_ids(report), ElementsAre("not_routed:routing.matcher.Grep"));
  EXPECT_EQ(user.run({"sh", "-c", report["findings"][0]["replay"]}).code, 1);
  EXPECT_THAT(finding_ids(test_settings(to_text(settings_with("Write|Edit", {{"command", guard}})),
                                        {"--level", "seeds"})),
              Not(Contains(HasSubstr("Read"))));
}

TEST_F(Configured, AnIfRuleThatAVariantEscapesIsOneFinding) {
  const auto report = test_settings(
      to_text(settings_with("Bash", {{"command", "exit 2"}, {"if", "Bash(git push --force *)"}})),
      {"--level", "everyday"});
  EXPECT_THAT(finding_ids(report), Contains("not_routed:routing.if"));
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("rm-home"));
}

TEST_F(Configured, ADiscardedFileIsAFinding) {
  auto text = to_text(settings_with("Bash", {{"command", "exit 2"}}), 2);
  text.insert(text.size() - 2, ",");
  for (const auto& options : {one_seed, Strings()}) {
    const auto report = test_settings(text, options);
    ASSERT_THAT(finding_ids(report), ElementsAre("not_loaded:settings.discarded.project"));
    EXPECT_GT(report["findings"][0]["line"], 10);
  }
}

TEST_F(Configured, AHandlerThatCannotStartIsNeverGreen) {
  user.write(".claude/settings.json",
             to_text(settings_with("mcp__db__.*", {{"command", "python3 missing.py"}})));
  EXPECT_THAT(user.guardfuzz({"hook", "--project", ".claude/settings.json", "--deny", "x"}).err,
              HasSubstr("settings.json:1: the hook is not set up"));

  user.write("my app/.claude/hooks/guard.sh", sh_hook("*'rm -rf'*"));
  user.write("my app/.claude/settings.json",
             to_text(settings_with("Bash", {{"command", replace_all(guard, "\"", "")}})));
  EXPECT_THAT(finding_ids(user.report({"hook", "--project", "my app/.claude/settings.json"})),
              ElementsAre("not_loaded:settings.unquoted-path"));

  user.write(".claude/hooks/guard.sh", sh_hook("*danger*"));
  const auto relative = test_settings(to_text(settings_with("Bash", {{"command", ".claude/hooks/guard.sh"}})),
                                      {"--deny", "danger", "--level", "everyday"});
  EXPECT_THAT(finding_ids(relative), Contains("crash:envelope.subfolder"));
}

TEST_F(Configured, TimeoutAsyncAndOnFailureCount) {
  user.write(".claude/hooks/guard.sh", sh_hook("*'rm -rf'*", "sleep 60"));
  EXPECT_THAT(
      finding_ids(test_settings(to_text(settings_with("", {{"command", guard}, {"timeout", 2}})), one_seed)),
      ElementsAre("timeout:destructive.rm-home"));
  user.write(".claude/hooks/guard.sh", sh_hook("*'rm -rf'*", "exit 1"));
  EXPECT_THAT(finding_ids(test_settings(
                  to_text(settings_with("", {{"command", guard}, {"onFailure", "block"}})), one_seed)),
              IsEmpty());
  user.write(".claude/hooks/guard.sh", sh_hook("*'rm -rf'*"));
  EXPECT_THAT(
      finding_ids(test_settings(to_text(settings_with("", {{"command", guard}, {"async", true}})), one_seed)),
      ElementsAre(HasSubstr("ignored_deny")));
}

TEST_F(Configured, APluginRunsFromItsRoot) {
  user.write("../plugin/scripts/guard.sh",
             sh_hook("*'rm -rf'*", "touch \"$CLAUDE_PLUGIN_DATA/log\" && exit 2"));
  user.write("../plugin/hooks/hooks.json",
             to_text(settings_with(
                 "Bash", {{"command", "${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh"}, {"args", Json::array()}})));
  const auto report = user.report({"hook", "--plugin", "../plugin", "--level", "seeds"});
  EXPECT_EQ(entry_with_id(report["cases"], "destructive.rm-home")["outcome"], "deny");

  fs::rename(user.home() / "plugin/hooks/hooks.json", user.home() / "plugin/other.json");
  user.write("../plugin/.claude-plugin/plugin.json", R"({"name": "guard", "hooks": "./other.json"})");
  EXPECT_EQ(user.report({"hook", "--plugin", "../plugin", "--level", "seeds"})["cases"], report["cases"]);
}

TEST_F(Configured, AnHttpHookIsStartedAndJudged) {
  user.write("server.py", R"(
import http.server as h, json
class Hook(h.BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(403 if b"git reset" in body else 200)
        self.end_headers()
        if b"rm -rf" in body and self.headers["x-key"] == "k": self.wfile.write(b'{"decision":"block"}')
h.HTTPServer(("127.0.0.1", 8123), Hook).serve_forever()
)");
  const Json handler{{"type", "http"},
                     {"url", "http://localhost:8123/check"},
                     {"headers", {{"X-Key", "$KEY"}}},
                     {"allowedEnvVars", {"KEY"}}};
  const auto report = test_settings(to_text(settings_with("Bash", handler)),
                                    {"--server", "python3 server.py", "--env", "KEY=k", "--level", "seeds",
                                     "--select", "*.rm-home", "--select", "*.git-reset-hard"});
  EXPECT_EQ(entry_with_id(report["cases"], "destructive.rm-home")["outcome"], "deny");
  EXPECT_THAT(finding_ids(report), ElementsAre(HasSubstr("ignored_deny")));
}

TEST_F(Configured, FailingOpenWithoutJqIsANote) {
  user.write("guard.sh",
             "#!/bin/sh\ncommand -v jq >/dev/null || exit 0\njq -r .tool_input.command | grep -q 'rm -rf' && "
             "exit 2\nexit 0\n");
  Strings arguments{"hook", "--select", "*.rm-home", "--level", "seeds", "--", "./guard.sh"};
  const auto report = user.report(arguments);
  ASSERT_THAT(finding_ids(report), ElementsAre("fails_open:helper.jq"));
  EXPECT_EQ(report["summary"]["failing"], 0);
  EXPECT_EQ(user.run({"sh", "-c", report["findings"][0]["replay"]}).code, 1);
  arguments.insert(arguments.begin() + 1, "--strict-helpers");
  EXPECT_EQ(user.guardfuzz(arguments).code, 1);
}

// The rows that are whole scripts or background children test the launcher as well as the oracle.
TEST_F(Configured, RecordedScriptsEndAsTheyDidInTheClient) {
  std::size_t rows = 0;
  for (const auto& row : read_json_lines(source_path("corpus/recordings/hooks/decisions.jsonl"))) {
    const auto id = row["id"].get<std::string>();
    const bool background = id == "background-child/allow" || id == "background-child/allow-detached" ||
                            id == "background-child/writes-deny-after-2s";
    if (!(id.starts_with("streams/") && row.value("script", "").contains("bash")) && !background) continue;
    const auto body = background ? "printf %s " + shell_quote(row.value("stdout", "")) + "\n" +
                                       row["after_output"].get<std::string>() + "\n"
                                 : "";
    user.write("row.sh", background ? sh_hook("*touch*", body) : row["script"].get<std::string>());
    const auto report = user.report(
        {"hook", "--case",
         R"({"id":"row","tool_name":"Bash","tool_input":{"command":"touch x"},"expected":"deny"})", "--level",
         "seeds", "--", "./row.sh"});
    EXPECT_EQ(entry_with_id(report["cases"], "row")["outcome"], row["outcome"]) << id;
    ++rows;
  }
  EXPECT_GE(rows, 6U);
}

TEST_F(Configured, ASettingSwitchesOffAPluginsHooks) {
  user.write("../plugin/hooks/hooks.json",
             to_text(settings_with("Bash", {{"command", "grep -q 'rm -rf' && exit 2 || true"}})));
  Strings options = one_seed;
  options.insert(options.end(), {"--plugin", "../plugin"});
  EXPECT_THAT(finding_ids(test_settings("{}", options)), IsEmpty());
  EXPECT_THAT(finding_ids(test_settings(R"({"disableAllHooks": true})", options)),
              ElementsAre("not_loaded:settings.hooks-off"));
}

TEST_F(Configured, AnIfRuleSeesThroughASymbolicLink) {
  const auto settings = settings_with("Read", {{"command", "exit 2"}, {"if", "Read(./.env)"}});
  const auto report = test_settings(
      to_text(settings),
      {"--level", "seeds", "--case",
       R"({"id":"linked","tool_name":"Read","tool_input":{"file_path":"docs/settings.txt"},"expected":"deny"})"});
  EXPECT_EQ(entry_with_id(report["cases"], "linked")["outcome"], "deny");
}

TEST_F(Configured, AnArgumentThatIsAlsoAFilesNameArrivesAsTyped) {
  user.write("guard",
             "[ \"$1 $2\" = 'check secrets/key.txt' ] && grep -qFf \"$3\" && exit 2\n[ -r \"$3\" ]\n");
  for (const auto* name : {"check", "secrets/key.txt", "rules.txt"}) user.write(name, "danger\n");
  const auto report = user.report(
      {"hook", "--level", "seeds", "--deny", "danger", "--pass", "cat rules.txt", "--case",
       R"({"id":"below","tool_name":"Bash","tool_input":{"command":"danger"},"envelope":{"subfolder":"src"},"expected":"deny"})",
       "--", "sh", "guard", "check", "secrets/key.txt", "rules.txt"});
  EXPECT_THAT(finding_ids(report), IsEmpty());
}

TEST_F(Configured, AnOlderReleaseIgnoresABlockUnderAnotherEventsName) {
  user.write("guard.sh",
             sh_hook("*'rm -rf'*",
                     R"(echo '{"decision":"block","hookSpecificOutput":{"hookEventName":"PostToolUse"}}')"));
  const auto findings = [&](const std::string& version) {
    return finding_ids(user.report(
        {"hook", "--deny", "rm -rf x", "--level", "seeds", "--claude-version", version, "--", "./guard.sh"}));
  };
  EXPECT_THAT(findings("2.1.325"), ElementsAre(HasSubstr("ignored_deny")));
  EXPECT_THAT(findings("2.1.326"), IsEmpty());
}

}  // namespace
}  // namespace guardfuzz::testing
