#include <gmock/gmock.h>

#include <csignal>
#include <format>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Installed : public ::testing::Test {
 protected:
  // Exit 0 means that the hook ran and stopped the one seed.
  void expect_works(const Strings& tail) {
    Strings arguments{"hook", "--deny", "danger", "--pass", "calm", "--level", "seeds"};
    arguments.insert(arguments.end(), tail.begin(), tail.end());
    const auto seen = user.guardfuzz(arguments);
    EXPECT_EQ(seen.code, 0) << shell_join(tail) << "\n" << seen.out << seen.err;
  }

  const std::string python_rule =
      "import sys\ndef check():\n    sys.exit(2 if 'danger' in sys.stdin.read() else 0)\n";
  Workspace user;
};

TEST_F(Installed, InTheProjectWithFilesBesideIt) {
  user.write("tools/lib/rule.sh", sh_hook("*danger*"));
  user.write(
      "tools/hooks/guard.sh",
      "#!/bin/sh\nset -e\necho ran >>\"$(dirname \"$0\")/log\"\n. \"$(dirname \"$0\")/../lib/rule.sh\"\n");
  expect_works({"--", "tools/hooks/guard.sh"});
  expect_works({"--", "\"$CLAUDE_PROJECT_DIR\"/tools/hooks/guard.sh"});
  expect_works({"--", "${CLAUDE_PROJECT_DIR:-.}/tools/hooks/guard.sh"});
  expect_works({"--", "$(git rev-parse --show-toplevel)/tools/hooks/guard.sh"});
  expect_works({"--", "sh", "-c", "exec tools/hooks/guard.sh"});
  EXPECT_FALSE(fs::exists(user.project() / "tools/hooks/log"));
}

TEST_F(Installed, InTheHome) {
  user.write("../.claude/hooks/rule.py", python_rule);
  const auto hook = user.write("../.claude/hooks/my guard.py", "import rule\nrule.check()\n");
  expect_works({"--", "python3", hook});
  expect_works({"--", "python3 \"$HOME/.claude/hooks/my guard.py\""});
  user.write("../rule.py", python_rule);
  expect_works({"--", "python3", user.write("../guard.py", "import rule\nrule.check()\n")});
}

TEST_F(Installed, InAVirtualEnvironmentBehindALink) {
  ASSERT_EQ(user.run({"python3", "-m", "venv", "--without-pip", "../.local/pipx/tool"}).code, 0);
  const auto environment = user.home() / ".local/pipx/tool";
  const auto source = user.write("../work/rule.py", python_rule).parent_path();
  user.write(entries_of(environment / "lib").at(0) / "site-packages/editable.pth", source.string() + "\n");
  const auto script =
      user.write(environment / "bin/tool",
                 std::format("#!{}/bin/python\nimport rule\nrule.check()\n", environment.string()));
  fs::create_directories(user.home() / ".local/bin");
  fs::create_symlink(script, user.home() / ".local/bin/tool");
  user.environment["PATH"] += ":" + (user.home() / ".local/bin").string();
  expect_works({"--", "tool"});
}

TEST_F(Installed, AsAModuleOrWithPackagesAboveIt) {
  user.write("guards/main.py", python_rule + "check()\n");
  expect_works({"--", "python3", "-m", "guards.main"});
  user.write("../node_modules/rule/index.js",
             "process.exit(require('fs').readFileSync(0, 'utf8').includes('danger') ? 2 : 0)");
  user.write("deep/er/guard.js", "require('rule')");
  expect_works({"--", "node", "deep/er/guard.js"});
}

TEST_F(Installed, WithRulesAndLogsInTheProjectAndHome) {
  user.write(".rules.json", "{}");
  user.write("logs/old", "");
  user.write("../.cache/guard/old", "private");
  user.write("../.config/guard/rules", "danger");
  const auto hook = user.write("../hooks/guard.sh", R"(#!/bin/sh
set -e
cat .rules.json >>"$CLAUDE_PROJECT_DIR/logs/new"
date >>~/.cache/guard/log
if grep -qf "$HOME/.config/guard/rules"; then exit 2; fi
)");
  expect_works({"--expose", user.home() / ".config/guard", "--", hook});
  expect_works({"--", hook});
}

TEST_F(Installed, SeesOnlyWhatItIsGiven) {
  user.environment["PRIVATE"] = "x";
  const auto secret = user.write("../.ssh/id_real", "s");
  const auto login = user.write("../.claude/.credentials.json", "s");
  user.write("data/rules.txt", "r");
  const auto checks = std::format(
      "[ -z \"$PRIVATE\" -a \"$GIVEN\" = 1 -a ! -e {} -a ! -e {} -a -s rules -a -s ~/x -a -s .env ] && exit "
      "2",
      secret.string(), login.string());
  const auto hook = user.write("../.claude/guard.sh", sh_hook("*danger*", checks));
  expect_works({"--env", "GIVEN=1", "--file", "rules=data/rules.txt", "--fixture", "~/x=text", "--", hook});
}

TEST_F(Installed, WithoutBubblewrapTheErrorNamesTheWayOut) {
  user.environment["PATH"] =
      user.write("../bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1")
          .parent_path()
          .string() +
      ":/usr/bin";
  user.write("guard.sh", sh_hook("*danger*"));
  const auto seen = user.guardfuzz({"hook", "--", "./guard.sh"});
  EXPECT_EQ(seen.code, 2);
  EXPECT_THAT(seen.err, ::testing::AllOf(HasSubstr("No permissions"), HasSubstr("apparmor_parser"),
                                         HasSubstr("--no-isolation")));
  expect_works({"--no-isolation", "--", "./guard.sh"});
}

TEST_F(Installed, CtrlCLeavesNoProcessOrFile) {
  const auto marker = std::to_string(800000 + ::getpid()) + ".25";
  user.write("guard.sh", "#!/bin/sh\nsetsid sleep " + marker + " &\nwait\n");
  for (const std::string option : {"--cold", "--no-isolation"}) {
    const auto script = std::format(
        "echo $$; exec guardfuzz hook {} --timeout 600 --report json=out.json -- ./guard.sh", option);
    const auto process = start_process({{"sh", "-c", script}, user.environment, user.project()});
    std::array<char, 32> pid{};
    ASSERT_GT(::read(process->out.get(), pid.data(), pid.size() - 1), 0);
    for (int waited = 0; !is_running(marker); ++waited) {
      ASSERT_LT(waited, 6000);
      ::usleep(10000);
    }
    ::kill(std::stoi(pid.data()), SIGINT);
    EXPECT_EQ(observe(*process, {}).code, 130);
    EXPECT_FALSE(is_running(marker));
    EXPECT_THAT(entries_of(user.environment["TMPDIR"]), IsEmpty());
    EXPECT_FALSE(fs::exists(user.project() / "out.json"));
  }
}

}  // namespace
}  // namespace guardfuzz::testing
