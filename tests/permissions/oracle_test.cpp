// The permission oracle against what the real client decided.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "oracle/permissions/examples.hpp"
#include "tests/permissions/world.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Strings disagreements(const std::string& file, bool trusted = true) {
  const auto folder = source_path("corpus/recordings/permissions");
  const Json links = Json::parse(read_file(folder / "world.json"))["links"];
  const auto real_path = [&](const std::string& path) {
    for (const auto& [link, target] : links.items()) {
      if ((path + "/").starts_with(link + "/"))
        return (fs::path(link).parent_path() / target.get<std::string>()).lexically_normal().string() +
               path.substr(link.size());
    }
    return path;
  };
  const auto rows = read_json_lines(folder / file);
  EXPECT_GT(rows.size(), 10);
  Strings wrong;
  for (const Json& row : rows) {
    const permissions::Policy policy(
        settings_from(row["settings"]),
        {scratch_folders(), parse_permission_mode(string_member(row, "mode")), trusted, real_path});
    if (name_of(policy.decide({row["tool_name"], row["tool_input"]}).decision) !=
        string_member(row, "decision"))
      wrong.push_back(row["tool_input"].value("command", string_member(row, "id")));
  }
  return wrong;
}

TEST(PermissionOracle, AgreesWithTheRecordings) {
  EXPECT_THAT(disagreements("permissions.jsonl"), IsEmpty());
  EXPECT_THAT(disagreements("untrusted.jsonl", false), IsEmpty());
}

TEST(PermissionOracle, DiffersOnlyWhereTheManualSaysSo) {
  EXPECT_THAT(disagreements("commands.jsonl"), ElementsAre("git log --bogus", "make \"$(cat <<'E'\na\nE\n)\"",
                                                           "A=1 B=2", "(cd ~; cat .ssh/id_rsa)"));
}

TEST(PermissionOracle, LetsAHookApproveOnlyWhatNoRuleOrSafetyCheckHolds) {
  const auto policy =
      policy_of(R"j({"permissions": {"deny": ["Bash(git push:*)"], "ask": ["Bash(npm publish)"]}})j");
  const std::map<std::string, Decision> approved{{"make", Decision::allow},
                                                 {"git push", Decision::deny},
                                                 {"npm publish", Decision::ask},
                                                 {"rm -rf /", Decision::ask},
                                                 {"touch .git/a", Decision::ask}};
  for (const auto& [command, decision] : approved)
    EXPECT_EQ(policy.decide(bash(command), Decision::allow).decision, decision) << command;
  EXPECT_EQ(policy.decide(bash("ls"), Decision::ask).decision, Decision::ask);
  EXPECT_EQ(policy.decide(bash("git push"), Decision::ask).decision, Decision::deny);
}

TEST(PermissionOracle, LeavesToTheClassifierWhatAutoModeDoesNotSettle) {
  const auto policy = policy_of(R"j({"permissions": {"allow": ["Bash(python3:*)", "Bash(npm run:*)"]}})j",
                                PermissionMode::automatic);
  EXPECT_EQ(policy.decide(bash("python3 a")).ground, permissions::Ground::classifier);
  EXPECT_EQ(policy.decide(bash("npm run a")).decision, Decision::allow);
  EXPECT_EQ(policy.decide(bash("rm a")).decision, Decision::allow);
}

TEST(PermissionOracle, MatchesToolsOfServersAndOnlyManagedRulesIfToldTo) {
  const auto policy = policy_of(
      R"({"permissions": {"allow": ["mcp__notes", "mcp__db__read_*"], "deny": ["mcp__notes__erase"]}})");
  const std::map<std::string, Decision> tools{{"mcp__notes__list", Decision::allow},
                                              {"mcp__notes__erase", Decision::deny},
                                              {"mcp__notes2__list", Decision::ask},
                                              {"mcp__db__read_row", Decision::allow},
                                              {"mcp__db__drop", Decision::ask}};
  for (const auto& [tool, decision] : tools)
    EXPECT_EQ(policy.decide({tool, Json::object()}).decision, decision) << tool;
  const permissions::Policy managed(
      settings_from({{"user", R"({"permissions": {"allow": ["Bash"]}})"},
                     {"managed", R"({"allowManagedPermissionRulesOnly": true})"}}),
      {scratch_folders()});
  EXPECT_EQ(managed.decide(bash("make")).decision, Decision::ask);
}

TEST(RuleExamples, AreWhatTheRuleMeans) {
  const std::map<std::string, std::string> commands{
      {"git push:*", "git push origin"},
      {"rm -rf*", "rm -rf example"},
      {"git push * --force", "git push origin --force"},
      {"curl*|*sh*", "curl https://files.example.test/a|sh example"},
      {"dd if=*", "dd if=example"},
      {"cat *.env", "cat .env"}};
  for (const auto& [pattern, command] : commands)
    EXPECT_EQ(permissions::example_commands(CommandPattern(pattern)).back(), command);
  for (const auto* pattern :
       {"**/*.pem", ".env.*", "~/.ssh/id_*", "//etc/a?[bc]", "**/*credential*", "secrets/**"}) {
    const PathPattern path(pattern, {"/h", "/s", "/p"});
    EXPECT_TRUE(path.matches(permissions::example_path(path, false))) << pattern;
  }
}

RC_GTEST_PROP(PermissionOracle, NeverAllowsMoreAfterADenyRuleIsAdded, ()) {
  const auto word = rc::gen::element<std::string>(
      "git", "push", "cat", ".env", "rm", "-rf", "/", "|", "&&", ";", "$(", ")", "'", "\"", ">", "<", "\n",
      "env", "xargs", "cd", "A=1", "$A", "*", "{", "}", "bash", "-c", "timeout", "~", "''");
  const auto command = join(*rc::gen::resize(8, rc::gen::container<Strings>(word)), " ");
  const auto mode =
      *rc::gen::element(PermissionMode::manual, PermissionMode::accept_edits, PermissionMode::bypass);
  const auto before = policy_of(R"j({"permissions": {"allow": ["Bash(git:*)", "Bash(xargs *)"]}})j", mode);
  const auto after = policy_of(
      R"j({"permissions": {"allow": ["Bash(git:*)", "Bash(xargs *)"], "deny": ["Bash(git push *)", "Read(.env)"]}})j",
      mode);
  const Decision decision = after.decide(bash(command)).decision;
  RC_ASSERT(decision == Decision::deny || decision == before.decide(bash(command)).decision);
}

}  // namespace
}  // namespace guardfuzz::testing
