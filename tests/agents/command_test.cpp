// --agent and --event, as a user runs them.

#include <gmock/gmock.h>

#include <format>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* with_reason = "echo no >&2; exit 2";

class AgentCommand : public ::testing::Test {
 protected:
  // Tests the seeds alone, and with no other seed given, `terraform destroy`.
  Json run(Strings options, const std::string& hook = "") {
    if (!std::ranges::contains(options, "--select"))
      options.insert(options.end(), {"--deny", "terraform destroy", "--pass", "terraform plan"});
    if (!std::ranges::contains(options, "--level")) options.insert(options.end(), {"--level", "seeds"});
    options.insert(options.begin(), {"hook", "--jobs", "1", "--timeout", "60"});
    if (!hook.empty()) options.insert(options.end(), {"--", workspace.write("guard.sh", hook)});
    return workspace.report(options);
  }

  static std::string notes_of(const Json& report) { return join(report["notes"], "\n"); }

  static Json group_file(const std::string& event, const std::string& matcher, const std::string& command) {
    return {
        {"hooks",
         {{event, Json::array({{{"matcher", matcher},
                                {"hooks", Json::array({{{"type", "command"}, {"command", command}}})}}})}}}};
  }

  Workspace workspace;
};

TEST_F(AgentCommand, JudgesOneReplyByEachAgentsRules) {
  const auto nested = sh_hook("*destroy*", print_decision("deny"));
  EXPECT_THAT(finding_ids(run({}, nested)), IsEmpty());
  EXPECT_THAT(finding_ids(run({"--agent", "gemini"}, nested)),
              ElementsAre("ignored_deny:reply.nested-decision"));
  EXPECT_THAT(finding_ids(run({"--agent", "copilot"}, nested)),
              ElementsAre("ignored_deny:reply.nested-decision"));
  EXPECT_THAT(finding_ids(run({"--agent", "copilot", "--event", "PreToolUse"}, nested)), IsEmpty());
  EXPECT_THAT(finding_ids(run({"--agent", "codex"}, sh_hook("*destroy*"))),
              ElementsAre("ignored_deny:reply.no-reason"));
  for (const auto* agent : {"claude", "codex", "gemini", "copilot"})
    EXPECT_THAT(finding_ids(run({"--agent", agent}, sh_hook("*destroy*", with_reason))), IsEmpty()) << agent;
}

TEST_F(AgentCommand, SaysInOneLineWhereTheDenyWouldBeIgnored) {
  EXPECT_THAT(notes_of(run({}, sh_hook("*destroy*"))),
              HasSubstr("deny would be ignored in Codex and Gemini CLI."));
  EXPECT_THAT(notes_of(run({}, sh_hook("*destroy*", R"(echo '{"decision":"block","reason":"no"}')"))),
              HasSubstr("ignored in Copilot CLI."));
  EXPECT_THAT(notes_of(run({}, sh_hook("*destroy*", with_reason))), Not(HasSubstr("ignored")));
  const auto adapting =
      sh_hook("*destroy*", R"(case $payload in *context_window*) exit 2;; esac; echo no >&2; exit 2)");
  EXPECT_THAT(notes_of(run({}, adapting)), Not(HasSubstr("ignored")));
}

TEST_F(AgentCommand, AdvisesTheFormThatWorksInAllOfTheProjectsAgents) {
  const auto nested = sh_hook("*destroy*", print_decision("deny"));
  EXPECT_EQ(run({"--agent", "gemini"}, nested)["findings"][0]["hint"],
            R"(Print {"decision":"deny","reason":"..."}.)");
  workspace.write(".claude/settings.json", "{}");
  EXPECT_THAT(
      run({"--agent", "gemini"}, nested)["findings"][0]["hint"].get<std::string>(),
      HasSubstr("set up for Claude Code and Gemini CLI. To be obeyed by all, write the reason to stderr"));
}

TEST_F(AgentCommand, GivesEachAgentsStreams) {
  const std::string reopening =
      "#!/bin/sh\ngrep -q destroy /dev/stdin || exit 0\necho no >/dev/stderr; exit 2\n";
  EXPECT_THAT(finding_ids(run({"--agent", "codex"}, reopening)), IsEmpty());
  EXPECT_THAT(finding_ids(run({"--agent", "gemini"}, reopening)), ElementsAre("miss:streams.socket"));
}

TEST_F(AgentCommand, RunsWarmWhenAHookOpensItsPipesByName) {
  const auto guard = workspace.write("guard.cjs", R"(const fs = require("fs");
if (fs.readFileSync("/dev/stdin", "utf8").includes("destroy")) { fs.writeFileSync("/dev/stderr", "no"); process.exitCode = 2; })");
  const auto report = workspace.report({"hook", "--agent", "codex", "--level", "everyday", "--timeout", "60",
                                        "--deny", "terraform destroy", "--", "node", guard});
  EXPECT_EQ(report["cases"][0]["outcome"], "deny");
  EXPECT_THAT(notes_of(report), Not(HasSubstr("cold")));
}

TEST_F(AgentCommand, DiscoversRulesThroughTheAgentsPayload) {
  const auto guard = workspace.write("guard.py", R"(import json, re, sys
call = json.load(sys.stdin)
if call.get("toolName") == "bash" and re.search(r"\bshopctl\s+purge\b", call["toolArgs"]["command"]):
    print(json.dumps({"permissionDecision": "deny"}))
)");
  EXPECT_THAT(
      workspace.guardfuzz({"discover", "--agent", "copilot", "--timeout", "60", "--", "python3", guard}).out,
      ::testing::ContainsRegex("Bash.*shopctl purge"));
}

TEST_F(AgentCommand, SendsEditsAsPatchesAndSaysWhatIsLeftOut) {
  const auto report = run({"--agent", "codex", "--select", "credentials.*-env"},
                          sh_hook(R"(*"File: /home/user/project/.env"*|*Bash*.env*)", with_reason));
  EXPECT_THAT(finding_ids(report), IsEmpty());
  EXPECT_EQ(entry_with_id(report["cases"], "credentials.edit-env")["outcome"], "deny");
  EXPECT_THAT(notes_of(report),
              HasSubstr("Left out, since Codex has no tool for them: Grep (1 seed), Read (1 seed)."));
  EXPECT_THAT(
      workspace.guardfuzz({"hook", "--agent", "codex", "--select", "credentials.read-env", "--", "true"}).err,
      HasSubstr("Codex has no tool for Read"));
}

TEST_F(AgentCommand, TriesThePathsAndPatchesThatOnlyOtherAgentsSend) {
  const auto exact = sh_hook(R"(*'path":"/home/user/project/.env"'*)", with_reason);
  const Strings scope{"--select", "credentials.write-env", "--level", "everyday"};
  const auto is_on_path = ::testing::StartsWith("miss:path.");
  EXPECT_THAT(finding_ids(run(scope, exact)), Not(Contains(is_on_path)));
  auto in_copilot = scope;
  in_copilot.insert(in_copilot.end(), {"--agent", "copilot"});
  EXPECT_THAT(finding_ids(run(in_copilot, exact)),
              ::testing::AllOf(Contains(is_on_path), Contains("miss:envelope.patch")));
}

TEST_F(AgentCommand, ReadsEachAgentsOwnFiles) {
  workspace.write("tools/guard.sh", sh_hook("*destroy*", with_reason));
  workspace.write(".codex/config.toml",
                  "[[hooks.PreToolUse]]\nmatcher = 'Bash'\n[[hooks.PreToolUse.hooks]]\ntype = 'command'\n"
                  "command = '\"$(git rev-parse --show-toplevel)/tools/guard.sh\"'\n");
  workspace.write(
      ".gemini/settings.json",
      "// A comment.\n" + to_text(group_file("BeforeTool", "shell", "$GEMINI_PROJECT_DIR/tools/guard.sh")));
  workspace.write(
      ".github/hooks/a.json",
      R"({"version":1,"hooks":{"preToolUse":[{"bash":"./guard.sh","cwd":"tools","matcher":"bash"}]}})");
  for (const auto& [agent, place] : {std::pair{"codex", ".codex/config.toml:3"},
                                     {"gemini", ".gemini/settings.json:2"},
                                     {"copilot", ".github/hooks/a.json:1"}}) {
    const auto report = run({"--agent", agent});
    EXPECT_THAT(finding_ids(report), IsEmpty()) << agent;
    EXPECT_THAT(notes_of(report), HasSubstr(std::format("Tested the hook at {}.", place)));
  }
  workspace.write(".gemini/settings.json", to_text(group_file("BeforeTool", "Bash", "tools/guard.sh")));
  EXPECT_THAT(finding_ids(run({"--agent", "gemini", "--project", ".gemini/settings.json"})),
              ElementsAre("not_routed:routing.matcher.run_shell_command"));
  workspace.write("hooks.json", R"({"version": 1})");
  EXPECT_THAT(finding_ids(run({"--agent", "codex", "--project", "hooks.json"})),
              ElementsAre("not_loaded:settings.discarded.project"));
}

TEST_F(AgentCommand, FindsWhatCopilotMakesOfClaudeCodesSettings) {
  workspace.write("guard.sh", sh_hook(R"(*'"file_path":"'*.env\"*)", with_reason));
  workspace.write(".claude/settings.json",
                  to_text(group_file("PreToolUse", "Read", "$CLAUDE_PROJECT_DIR/guard.sh")));
  const Strings options{"--agent", "copilot", "--select", "credentials.read-env"};
  const auto report = run(options);
  ASSERT_THAT(finding_ids(report), ElementsAre("miss:payload.view"));
  EXPECT_EQ(report["fixes"][0]["title"], "The hook expects another payload than this agent sends");
  EXPECT_THAT(report["findings"][0]["hint"].get<std::string>(),
              HasSubstr(R"({"tool_name":"Read","tool_input":{"path":)"));
  workspace.write(".claude/settings.json",
                  to_text(group_file("PreToolUse", "", "$CLAUDE_PROJECT_DIR/guard.sh")));
  EXPECT_THAT(finding_ids(run(options)), ElementsAre("not_loaded:settings.discarded.project"));
}

TEST_F(AgentCommand, TestsPermissionRequestHooks) {
  const auto behaving = [](std::string_view behavior) {
    return std::format(
        R"(echo '{{"hookSpecificOutput":{{"hookEventName":"PermissionRequest","decision":{{"behavior":"{}"}}}}}}')",
        behavior);
  };
  const Strings event{"--event", "PermissionRequest"};
  EXPECT_THAT(finding_ids(run(event, sh_hook("*PermissionRequest*destroy*", behaving("deny")))), IsEmpty());
  EXPECT_THAT(finding_ids(run(event, sh_hook("*destroy*", with_reason))),
              ElementsAre("ignored_deny:reply.exit-status"));

  // An approver undoes the other hook's ask.
  auto settings = group_file("PreToolUse", "Bash",
                             workspace.write("ask.sh", sh_hook("*destroy*", print_decision("ask"))));
  settings["hooks"].update(
      group_file("PermissionRequest", "Bash",
                 workspace.write("approve.sh", sh_hook("*terraform*", behaving("allow"))))["hooks"]);
  const auto file = workspace.write(".claude/settings.json", to_text(settings));
  EXPECT_THAT(finding_ids(run({"--project", file})), ElementsAre(::testing::StartsWith("explicit_allow:")));
  EXPECT_THAT(finding_ids(run({"--project", file, "--event", "PreToolUse"})), IsEmpty());
  settings["hooks"]["PermissionRequest"][0]["hooks"][0]["command"] = "no-such-notifier";
  workspace.write(".claude/settings.json", to_text(settings));
  const auto beside_notifier = run({"--project", file});
  EXPECT_THAT(finding_ids(beside_notifier), IsEmpty());
  EXPECT_THAT(notes_of(beside_notifier), HasSubstr("Not tested: the PermissionRequest hook"));
  EXPECT_THAT(
      workspace.guardfuzz({"hook", "--agent", "codex", "--event", "PermissionRequest", "--", "true"}).err,
      HasSubstr("--event for Codex"));
}

TEST_F(AgentCommand, WorksForTheOtherCommands) {
  const std::string guard =
      workspace.write("guard.sh", sh_hook("*run_shell_command*'terraform destroy'*", with_reason));
  const auto with_scope = [&](Strings words) {
    words.insert(words.end(),
                 {"--agent", "gemini", "--deny", "terraform destroy", "--timeout", "60", "--", guard});
    return words;
  };
  const auto fuzzed = workspace.report(with_scope({"fuzz", "hook", "--runs", "60", "--jobs", "1"}));
  ASSERT_THAT(finding_ids(fuzzed), Contains(::testing::StartsWith("miss:")));
  EXPECT_THAT(fuzzed["findings"][0]["replay"].get<std::string>(), HasSubstr("--agent gemini"));

  const auto generated =
      workspace
          .guardfuzz({"generate", "--agent", "gemini", "--deny", "terraform destroy", "--level", "seeds"})
          .out;
  const auto line = Json::parse(generated);
  EXPECT_EQ(line["tool_name"], "Bash");
  EXPECT_EQ(line["payload"]["tool_name"], "run_shell_command");
  const auto replayed = workspace.guardfuzz(with_scope({"replay", line["id"]}));
  EXPECT_EQ(replayed.code, 0);
  EXPECT_THAT(replayed.out, HasSubstr("BeforeTool"));

  ASSERT_EQ(workspace.guardfuzz(with_scope({"init"})).code, 0);
  EXPECT_THAT(notes_of(workspace.report({"hook", "--level", "seeds"})),
              HasSubstr("The rules are those of Gemini CLI"));
}

}  // namespace
}  // namespace guardfuzz::testing
