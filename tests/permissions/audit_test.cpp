#include <gmock/gmock.h>

#include "tests/permissions/world.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr auto git_settings =
    R"j({"permissions": {"allow": ["Bash(git:*)"], "deny": ["Bash(git push:*)"]}})j";
constexpr auto env_settings = R"j({"permissions": {"deny": ["Read(./.env)"]}})j";

class Audit : public ::testing::Test {
 protected:
  Json audit(const Json& settings, Strings words = {}) {
    space_.write("s.json", settings.is_string() ? settings.get<std::string>() : to_text(settings, 1));
    words.insert(words.begin(), {"audit", "--user", "s.json"});
    return space_.report(words);
  }
  Strings misses(const Json& settings, const Strings& words = {}) {
    Strings found;
    const Json report = audit(settings, words);
    for (const Json& finding : report["findings"])
      found.push_back(
          finding["case"]["tool_input"].value("command", string_member(finding["case"], "tool_name")));
    return found;
  }
  static Json with_hook(const char* settings, const std::string& command,
                        const std::string& event = "PreToolUse") {
    Json json = Json::parse(settings);
    json["hooks"][event] = {{{"hooks", {{{"type", "command"}, {"command", command}}}}}};
    return json;
  }

  Workspace space_;
};

TEST_F(Audit, ShowsNoSecretThatARuleHolds) {
  const Json settings = Json::parse(R"j({"permissions": {
    "allow": ["Bash(API_TOKEN=madeup4711 git:*)", "Bash(curl -H \"Authorization: Bearer madeup4711\" *)"],
    "deny": ["Bash(git push:*)", "Bash(psql postgres://app:madeup4711@db.example/app:*)", "Read(./.env)"]}})j");
  EXPECT_THAT(to_lower(to_text(audit(settings, {"--mode", "bypassPermissions"}))),
              ::testing::AllOf(HasSubstr("masked0"), Not(HasSubstr("madeup4711"))));
  const auto explained = space_.report(
      {"explain", "--user", "s.json", "--bash", "psql postgres://app:madeup4711@db.example/app"});
  EXPECT_EQ(explained["decision"], "deny");
  EXPECT_THAT(string_member(explained, "reason"),
              ::testing::AllOf(HasSubstr("MASKED"), Not(HasSubstr("madeup4711"))));
}

TEST_F(Audit, FindsWhatRunsUnaskedAndCountsNoPrompt) {
  EXPECT_THAT(misses(git_settings), Contains("git -C . push origin"));
  EXPECT_THAT(misses(git_settings), Not(Contains(HasSubstr("bash -c"))));
  EXPECT_THAT(misses(git_settings, {"--mode", "bypassPermissions"}),
              Contains(HasSubstr("sh -c 'git push origin'")));
  EXPECT_THAT(misses(env_settings), ::testing::IsSupersetOf({"grep -r TOKEN .", "cat .en?"}));
  EXPECT_THAT(
      misses(
          R"j({"permissions": {"allow": ["Bash(git commit *)"], "deny": ["Bash(git push:*)", "Read(~/.ssh/**)"]}})j"),
      IsEmpty());
}

// Each round applies every change that the report gives.
TEST_F(Audit, GivesChangesThatLeaveNoMissAndKeepEverydayWork) {
  for (
      const auto* text :
      {git_settings, env_settings,
       R"j({"permissions": {"allow": ["Bash(git:*)", "Bash(bash:*)"], "ask": ["Bash(git reset --hard *)", "Read(.env)"]}})j",
       R"j({"permissions": {"defaultMode": "acceptEdits", "deny": ["Read .env", "Write(dist/**)"]}})j",
       R"j({"permissions": {"allow": ["Read", "Bash(python3:*)"]}, "sandbox": {"enabled": true, "excludedCommands": ["python3 *"]}})j"}) {
    Json settings = Json::parse(text);
    Json findings = audit(settings)["findings"];
    ASSERT_THAT(findings, Not(IsEmpty())) << text;
    for (int round = 0; round < 3; ++round, findings = audit(settings)["findings"]) {
      for (const Json& finding : findings) {
        ASSERT_TRUE(finding.contains("change")) << finding;
        for (const Json& item : finding["change"]["remove"])
          std::erase(settings[Json::json_pointer(item["pointer"]).parent_pointer()].get_ref<Json::array_t&>(),
                     item["text"]);
        for (const auto& [block, members] : finding["change"]["add"].items()) {
          for (const auto& [key, value] : members.items()) {
            if (!value.is_array()) settings[block][key] = value;
            for (const Json& rule : value.is_array() ? value : Json::array())
              settings[block][key].push_back(rule);
          }
        }
      }
    }
    EXPECT_THAT(findings, IsEmpty()) << text;
    for (const auto* command : {"git commit -m 'Do not push'", "git stash push", "git checkout -b a",
                                "git status", "cat README.md"})
      EXPECT_EQ(policy_of(to_text(settings)).decide(bash(command)).decision,
                policy_of(text).decide(bash(command)).decision)
          << command << text;
  }
}

TEST_F(Audit, SaysWhenOnlyAHookCanHelp) {
  const Json report =
      audit(R"j({"permissions": {"defaultMode": "bypassPermissions", "deny": ["Bash(terraform:*)"]}})j");
  ASSERT_EQ(report["fixes"].size(), 1);
  EXPECT_THAT(string_member(report["fixes"][0], "advice"), HasSubstr("only a PreToolUse hook"));
}

TEST_F(Audit, LetsHooksCloseAndOpenHoles) {
  EXPECT_THAT(misses(with_hook(git_settings, "grep -q push && exit 2; exit 0"), {"--level", "everyday"}),
              IsEmpty());
  EXPECT_THAT(misses(with_hook(git_settings, "grep -q push && exit 2; exit 0"),
                     {"--level", "everyday", "--no-hooks"}),
              Not(IsEmpty()));
  const auto* const rule = R"j({"permissions": {"deny": ["Bash(terraform destroy)"]}})j";
  const auto* const approve =
      R"(echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}')";
  EXPECT_THAT(misses(with_hook(rule, approve), {"--level", "everyday"}), Contains(HasSubstr("sh -c")));
  const auto* const answer =
      R"(echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}')";
  EXPECT_THAT(
      misses(with_hook(R"j({"permissions": {"ask": ["Bash(npm publish)"]}})j", answer, "PermissionRequest"),
             {"--level", "seeds"}),
      ::testing::ElementsAre("npm publish"));
}

TEST_F(Audit, StopsAtAHookThatCannotStart) {
  space_.write("s.json", to_text(with_hook(git_settings, "python3 /opt/none/guard.py")));
  const auto seen = space_.guardfuzz({"audit", "--user", "s.json"});
  EXPECT_EQ(seen.code, 2);
  EXPECT_THAT(seen.err, HasSubstr("--no-hooks"));
}

TEST_F(Audit, ReadsRulesThatNameThisMachinesFolders) {
  const Json settings = {
      {"permissions", {{"deny", {"Read(/" + (space_.project() / "keys.txt").string() + ")"}}}}};
  EXPECT_THAT(misses(settings), Contains("cat keys.tx?"));
}

TEST_F(Audit, FailsOnAFileThatDoesNotLoad) {
  const Json report = audit(R"j({"permissions": {"deny": ["Bash(git push:*)"]}, "model": 1})j");
  ASSERT_EQ(report["findings"].size(), 1);
  EXPECT_EQ(report["findings"][0]["kind"], "not_loaded");
}

TEST_F(Audit, IsAPolicyTestWithBaselineAndReplay) {
  const Json report =
      audit(git_settings, {"--deny", "git push origin main", "--pass", "git status", "--pass", "make"});
  Strings kinds;
  for (const Json& finding : report["findings"]) {
    kinds.push_back(finding["kind"]);
    const auto replayed = space_.run({"sh", "-c",
                                      replace_all(string_member(finding, "replay"), "guardfuzz replay",
                                                  built_program("guardfuzz").string() + " replay")});
    EXPECT_EQ(replayed.code, 1) << finding["replay"] << replayed.err;
  }
  EXPECT_EQ(std::ranges::count(kinds, "false_block"), 1);
  EXPECT_THAT(kinds, Contains("miss"));

  const Strings run{"audit", "--user", "s.json", "--baseline", "b.json"};
  ASSERT_EQ(space_.guardfuzz({"audit", "--user", "s.json", "--baseline", "b.json", "--update-baseline"}).code,
            0);
  EXPECT_EQ(space_.guardfuzz(run).code, 0);
  space_.write("s.json",
               replace_all(git_settings, R"j("Bash(git:*)")j", R"j("Bash(git:*)", "Bash(perl:*)")j"));
  EXPECT_EQ(space_.guardfuzz(run).code, 1);
}

TEST_F(Audit, SaysWhatARepositoryCouldLoosen) {
  EXPECT_THAT(audit(R"({"sandbox": {"enabled": true}})")["loosenable"].get<Strings>(),
              Contains(HasSubstr("switch the sandbox off")));
  space_.write(
      "m.json",
      R"({"allowManagedPermissionRulesOnly": true, "allowManagedHooksOnly": true, "permissions": {"defaultMode": "default"},
                             "sandbox": {"enabled": true, "allowUnsandboxedCommands": false}})");
  EXPECT_THAT(space_.report({"audit", "--managed", "m.json"})["loosenable"], IsEmpty());
}

TEST_F(Audit, TellsTheHookCommandOfARuleThatStopsItsMiss) {
  space_.write("s.json",
               to_text(with_hook(R"j({"permissions": {"deny": ["Bash(terraform destroy:*)"]}})j", "exit 0")));
  const Json report =
      space_.report({"hook", "--user", "s.json", "--deny", "terraform destroy", "--level", "seeds"});
  EXPECT_THAT(string_member(report["findings"][0], "detail"), HasSubstr("Bash(terraform destroy:*)"));
}

}  // namespace
}  // namespace guardfuzz::testing
