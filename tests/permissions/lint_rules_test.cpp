// Faults of permission rules, hooks and the sandbox in the shapes of real settings files.
#include <gmock/gmock.h>

#include "tests/permissions/world.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// "SEVERITY RULE", and the correction if there is one. Advice is left out.
Strings faults_in(const Json& content, const std::string& scope = "managed") {
  const auto settings = settings_from({{scope, content}});
  Strings found;
  for (const auto& each : lint_settings(settings, {recorded_folders})) {
    if (each.severity != Severity::note)
      found.emplace_back(trim(std::format("{} {} {}", name_of(each.severity), each.rule, each.corrected)));
  }
  return found;
}

Json with_hook(const Json& group, const std::string& event = "PreToolUse") {
  Json whole = {{"hooks", {{{"type", "command"}, {"command", "exit 2"}}}}};
  for (const auto& [key, value] : group.items()) (key == "matcher" ? whole : whole["hooks"][0])[key] = value;
  return {{"hooks", {{event, {whole}}}}};
}

TEST(LintDeadRules, AreErrorsInADenyList) {
  const std::map<std::string, std::string> corrections{{"Read ~/.ssh/**", "Read(~/.ssh/**)"},
                                                       {"Bash:*", "Bash"},
                                                       {"Bash (rm:*)", ""},
                                                       {"Write(./a/**)", "Edit(./a/**)"},
                                                       {"Read(/home/jo/.ssh/**)", "Read(//home/jo/.ssh/**)"},
                                                       {"Edit(/etc/example/**)", "Edit(//etc/example/**)"},
                                                       {"Read($HOME/.ssh/**)", "Read(~/.ssh/**)"},
                                                       {"Edit(${CLAUDE_PROJECT_DIR}/a)", "Edit(./a)"},
                                                       {"Read($SECRETS/a)", ""},
                                                       {"Read(**/.ssh/**)", "Read(~/.ssh/**)"},
                                                       {"Read(../a/**)", ""},
                                                       {"Read({.env,.npmrc})", ""},
                                                       {"Bash(git push origin :*)", ""},
                                                       {"Bash(dd if=* of=/dev/sda:*)", ""},
                                                       {"Bash(* > /dev/sda)", ""},
                                                       {"Bash(cd * && rm *)", ""}};
  for (const auto& [rule, corrected] : corrections) {
    EXPECT_THAT(
        faults_in({{"permissions", {{"deny", {rule}}}}}),
        ElementsAre("error rule-matches-nothing" + (corrected.empty() ? "" : " " + to_text(corrected))))
        << rule;
  }
}

TEST(LintDeadRules, LeaveSoundOnesAlone) {
  for (const auto* rule : {"Read(/secrets/**)", "Read(//etc/a)", "Read(app/routes/$id.tsx)",
                           "Bash(rm -rf /*:*)", "Bash(curl * | sh)", "Bash(echo \"a > b\" *)", "ListAgents",
                           "mcp__notes__*", "Bash(npm ci && npm test)"}) {
    const auto settings = Settings::of_user({{"permissions", {{"deny", {rule}}}}});
    EXPECT_THAT(lint_settings(settings, {recorded_folders}), IsEmpty()) << rule;
  }
  EXPECT_THAT(faults_in(Json::parse(R"j({"permissions": {"deny": ["Write(a)", "Edit(a)"]}})j")),
              ElementsAre(::testing::StartsWith("warning")));
}

TEST(LintRuleConflicts, TellShadowedRulesFromThoseThatUndoADeny) {
  const auto faults = [](const char* list, const char* rule, const char* deny) {
    return faults_in({{"permissions", {{list, {rule}}, {"deny", {deny}}}}});
  };
  EXPECT_THAT(faults("allow", "Bash(rm build/*)", "Bash(rm:*)"), ElementsAre("warning rule-shadowed"));
  EXPECT_THAT(faults("allow", "Read(.env.example)", "Read(.env*)"), ElementsAre("warning rule-shadowed"));
  EXPECT_THAT(faults("allow", "Bash(bash:*)", "Bash(rm:*)"), ElementsAre("warning rule-undoes-deny"));
  EXPECT_THAT(faults("allow", "Bash(git:*)", "Bash(git push:*)"), ElementsAre("warning rule-undoes-deny"));
  EXPECT_THAT(faults("ask", "Bash(git push:*)", "Bash(git:*)"), ElementsAre("error rule-undoes-deny"));
  EXPECT_THAT(faults("allow", "Bash(rm:*)", "Bash(rm -rf *)"), IsEmpty());
  EXPECT_THAT(faults("allow", "Read(src/**)", "Read(*.pem)"), IsEmpty());
  EXPECT_THAT(faults("allow", "Bash(bash scripts/test.sh *)", "Bash(rm:*)"), IsEmpty());
}

TEST(LintHooks, FindWhatTheAuthorCannotHaveMeant) {
  const std::vector<std::pair<Json, Strings>> rows{
      {{{"matcher", R"(tool == "Bash" && tool_input.command matches "rm")"}}, {"error hook-dead-matcher"}},
      {{{"matcher", R"(tool == "Edit" || tool == "Write")"}}, {"error hook-dead-matcher"}},
      {{{"matcher", "Bash|mcp__notes"}}, {R"(error hook-dead-matcher "Bash|mcp__notes__.*")"}},
      {{{"matcher", "mcp__"}}, {R"(error hook-dead-matcher "mcp__.*")"}},
      {{{"matcher", "mcp__notes__.*|mcp__db__drop"}}, {}},
      {{{"command", R"(case "$CLAUDE_TOOL_INPUT_FILE_PATH" in *.env) exit 2;; esac)"}},
       {"error hook-unset-variable"}},
      {{{"command", R"(TOOL_NAME=$(jq -r .tool_name); test "$TOOL_NAME" = Bash)"}}, {}},
      {{{"timeout", 5000}}, {"warning hook-timeout-units 5"}},
      {{{"timeout", 1800}}, {}},
      {{{"blocking", true}}, {"warning hook-unknown-key"}},
      {{{"description", "Stops all."}}, {}},
      {{{"command", "python3 .claude/hooks/guard.py"}}, {"warning hook-relative-path"}},
      {{{"command", "uv run .claude/hooks/guard.py"}}, {"warning hook-relative-path"}}};
  for (const auto& [group, faults] : rows) EXPECT_EQ(faults_in(with_hook(group)), faults) << group;
  EXPECT_THAT(faults_in(with_hook({{"command", "fmt $CLAUDE_FILE_PATHS"}}, "PostToolUse")),
              ElementsAre("warning hook-unset-variable"));
}

TEST(LintSandbox, FindsWideOpeningsCapsAndLostKeys) {
  const std::map<std::string, Strings> rows{
      {R"({"sandbox": {"enabled": true, "excludedCommands": ["python3 *", "docker *", "python3 build.py"]}})",
       {"error sandbox-opening"}},
      {R"({"sandbox": {"enabled": true, "filesystem": {"allowWrite": ["~", "~/.cache"]}}})",
       {"error sandbox-opening"}},
      {R"({"sandbox": {"enabled": true, "network": {"allowAllUnixSockets": true}}})",
       {"warning sandbox-opening"}},
      {R"({"requiredMaximumVersion": "2.1.300", "sandbox": {"enabled": true}})", {"error version-cap"}},
      {R"({"requiredMaximumVersion": "3.0.0", "sandbox": {"enabled": true}})", {}},
      {R"({"disableBypassPermissionsMode": "disable"})", {"error misplaced-key"}},
      {R"({"additionalDirectories": []})", {"warning misplaced-key"}}};
  for (const auto& [text, faults] : rows) EXPECT_EQ(faults_in(Json::parse(text)), faults) << text;
}

TEST(LintCommand, SaysOnceWhatThisMachineLacks) {
  const Workspace space;
  space.write("policy.json", R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "/opt/none/a"},
      {"type": "command", "command": "python3 /Users/jo/b.py"}, {"type": "command", "command": "no-such-program"}]}]}})");
  const auto findings = space.report({"lint", "--managed", "policy.json"})["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(string_member(findings[0], "detail"), HasSubstr("no-such-program"));
  EXPECT_EQ(space.guardfuzz({"lint", "--managed", "policy.json", "--portable"}).code, 0);
}

TEST(LintCommand, ChecksEachOfManyFilesAloneAndAPluginWithItsOwnRoot) {
  const Workspace space;
  for (const auto* name : {"a/.claude/settings.json", "b.json"})
    space.write(name, R"({"permissions": {"deny": ["Bash:*"]}})");
  space.write("managed-settings.json", R"({"allowManagedHooksOnly": true})");
  space.write("plugin/guard.py",
              "#!/usr/bin/env python3\nimport os\nprint(os.environ.get('CLAUDE_TOOL_INPUT'))\n");
  space.write("plugin/hooks/hooks.json", R"({"description": "x", "hooks": {"PreToolUse": [{"hooks": [
      {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/guard.py"}, {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/gone.sh"}]}]}})");
  const auto report =
      space.report({"lint", "a", "b.json", "managed-settings.json", "plugin/hooks/hooks.json"});
  Strings found;
  std::set<std::string> ids;
  for (const auto& finding : report["findings"]) {
    found.push_back(string_member(finding, "file") + " " + string_member(finding, "rule"));
    ids.insert(string_member(finding, "id"));
  }
  EXPECT_THAT(found, ElementsAre("a/.claude/settings.json rule-matches-nothing",
                                 "b.json rule-matches-nothing", "plugin/hooks/hooks.json hook-unset-variable",
                                 "plugin/hooks/hooks.json hook-cannot-start"));
  EXPECT_EQ(ids.size(), found.size());
}

TEST(LintCommand, KeepsAnOlderBaselineGreenOnNewChecksOnly) {
  const Workspace space;
  space.write("old.json",
              R"({"schema": 1, "command": "lint", "catalogue": 1, "guarded": [], "accepted": {}})");
  const auto status = [&](const char* rule) {
    space.write("s.json", to_text({{"permissions", {{"deny", {rule}}}}}));
    return space.guardfuzz({"lint", "--project", "s.json", "--baseline", "old.json"}).code;
  };
  EXPECT_EQ(status("Read ~/.ssh/**"), 0);
  EXPECT_EQ(status("Write(a)"), 1);
}

}  // namespace
}  // namespace guardfuzz::testing
