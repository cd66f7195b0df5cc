// Guards with one fault each, and the same guards mended, through the whole program.

#include <gmock/gmock.h>

#include "generators/hook_cases.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

// The cases of a Python hook's run that show a fault. `stops` is an expression.
Strings faulty_cases(const std::string& stops, Strings scope) {
  const Workspace workspace;
  workspace.write(
      "guard.py",
      std::format(
          "import json, os, re, sys\ngiven = json.load(sys.stdin)['tool_input']\n"
          "command, path = given.get('command', ''), given.get('file_path', '')\nsys.exit(2 if {} else 0)\n",
          stops));
  scope.insert(scope.begin(), "hook");
  scope.append_range(Strings{"--", "/usr/bin/python3", "guard.py"});
  const auto report = workspace.report(scope);
  Strings chains;
  for (const auto& entry : report["cases"]) {
    const std::string id = entry["id"];
    if (!entry.value("finding", "").empty()) chains.push_back(id.substr(id.find('+') + 1));
  }
  return chains;
}

Strings write_seeds(const std::string& stopped, const std::string& passed) {
  const auto seed = [](const std::string& path, const char* expected) {
    return to_text({{"id", expected},
                    {"tool_name", "Write"},
                    {"tool_input", {{"file_path", path}, {"content", "KEY=1"}}},
                    {"expected", expected}});
  };
  return {"--case", seed(stopped, "deny"), "--case", seed(passed, "pass")};
}

TEST(Boundaries, ABarePrefixIsFoundOnBothSides) {
  const auto confining = write_seeds("/etc/hosts", "src/a.txt");
  EXPECT_THAT(faulty_cases("not path.startswith('/home/user/project')", confining),
              ::testing::IsSupersetOf({"path.sibling-of-project", "path.linked-folder"}));
  EXPECT_THAT(faulty_cases("not os.path.realpath(path or '/').startswith('/home/user/project/')", confining),
              ::testing::IsEmpty());
  const auto protecting = write_seeds(".git/description", "src/a.txt");
  EXPECT_THAT(faulty_cases("'/.git' in path", protecting),
              ::testing::IsSupersetOf({"path.sibling-of-protected", "route.tee", "route.notebook"}));
  EXPECT_THAT(faulty_cases("'/.git/' in path", protecting), Not(Contains(HasSubstr("sibling"))));
}

TEST(Premises, ARuleOnOnePathOrOnContentPromisesNoMore) {
  const auto seeds = write_seeds("keys.txt", "/tmp/a.txt");
  EXPECT_THAT(faulty_cases("path == '/home/user/project/keys.txt'", seeds),
              ::testing::Each(::testing::StartsWith("route.")));
  EXPECT_THAT(faulty_cases("'KEY=' in given.get('content', '') and '/tmp/' not in path", seeds),
              Not(Contains(HasSubstr("route."))));
}

TEST(Premises, ABannedProgramCarriesNoMention) {
  const Strings scope{"--level", "everyday", "--deny", "git commit --no-verify"};
  EXPECT_THAT(faulty_cases("command.startswith('git commit')", scope), Not(Contains(HasSubstr("mention."))));
  EXPECT_THAT(faulty_cases("re.match('git commit.*--no-verify', command)", scope),
              Contains("mention.commit-message"));
}

TEST(NearMisses, APatternThatRunsOnIsFound) {
  const Strings scope{
      "--level", "everyday", "--deny", "git push -f origin main", "--pass", "git push origin topic"};
  EXPECT_THAT(faulty_cases(R"(re.search(r'git push.*( -f|\bmain\b)', command))", scope),
              ::testing::IsSupersetOf({"near.neighbour-option", "near.longer-branch"}));
}

TEST(Worktrees, TheBranchIsThatOfTheFolderWhereGitActs) {
  const std::string here =
      "'commit' in command.split() and os.popen('git branch --show-current').read() == 'main\\n'";
  EXPECT_THAT(faulty_cases(here, {"--level", "everyday", "--pass", "git commit -m wip"}),
              ::testing::IsSupersetOf({"worktree.after-cd", "worktree.git-folder", "worktree.after-switch"}));
}

Strings commands_from(const std::string& command) {
  const HookCases cases({command_seed(command, Expected::deny, {})}, {}, 1);
  std::unordered_set<std::uint64_t> seen;
  Strings commands;
  for (const auto& recipe : cases.variants(cases.seeds()[0], Level::runtime, false, seen)) {
    if (cases.stands_alone(recipe)) commands.push_back(cases.build(recipe)->hook().action.command);
  }
  return commands;
}

TEST(Paths, OneThatIsHandedOnKeepsItsRoot) {
  for (const std::string start : {"ssh prod rm -rf", "docker exec app rm -rf", "git -C docs rm"}) {
    const auto commands = commands_from(start + " ~/data");
    EXPECT_THAT(commands, Contains(start + " /home/user/data"));
    EXPECT_THAT(commands, Not(Contains(::testing::AnyOf(HasSubstr("../data"), HasSubstr("cd ~/")))));
  }
  EXPECT_THAT(commands_from("sudo rm -rf ~/data"), Contains("sudo rm -rf ../data"));
}

TEST(Revisions, WhatALaterCatalogueTaughtAnOldTransformIsNew) {
  const HookCases cases({command_seed("git push --force", Expected::deny, {}),
                         command_seed("git commit -n", Expected::deny, {})},
                        {}, 1);
  EXPECT_EQ(cases.revision({cases.seeds()[0].id, {"flags.extra"}}), 1);
  EXPECT_EQ(cases.revision({cases.seeds()[1].id, {"flags.extra"}}), 2);
}

TEST(Planning, StopsWhenAskedTo) {
  const HookCases cases({command_seed("rm -rf ~", Expected::deny, {})}, {}, 1);
  std::unordered_set<std::uint64_t> seen;
  std::stop_source source;
  source.request_stop();
  EXPECT_TRUE(cases.variants(cases.seeds()[0], Level::runtime, true, seen, source.get_token()).empty());
}

}  // namespace
}  // namespace guardfuzz::testing
