#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

class BareCommand : public ::testing::Test {
 protected:
  // Nothing is tested, so it is never a success.
  std::string output() {
    const auto seen = user.guardfuzz({});
    EXPECT_EQ(seen.code, 2);
    return seen.out + seen.err;
  }

  void expect_lines(const Strings& lines) {
    EXPECT_THAT(split(output(), '\n'), ::testing::IsSupersetOf(lines));
  }

  static std::string settings_with_hook(std::string_view more = "") {
    return R"({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "touch ran"}]}]})" +
           std::string(more) + "}";
  }

  Workspace user;
};

TEST_F(BareCommand, ShowsTheUsageWhereTheProjectHasNoGuard) {
  user.write("../.claude/settings.json", settings_with_hook());
  EXPECT_THAT(output(), ::testing::HasSubstr("Usage: guardfuzz COMMAND"));
}

TEST_F(BareCommand, NamesAHookAndDoesNotRunIt) {
  user.write(".claude/settings.json", settings_with_hook());
  expect_lines({"  .claude/settings.json: a PreToolUse hook of Claude Code, touch ran",
                "Test them with: guardfuzz hook"});
  EXPECT_FALSE(fs::exists(user.project() / "ran"));
}

TEST_F(BareCommand, NamesRulesAndOtherAgents) {
  user.write(".claude/settings.local.json",
             R"json({"permissions": {"deny": ["Bash(rm *)"], "ask": ["Edit"]}})json");
  user.write(".codex/hooks.json", settings_with_hook());
  expect_lines({"  .claude/settings.local.json: 2 permission rules to deny or ask",
                "Test them with: guardfuzz audit; guardfuzz hook --agent codex"});
}

TEST_F(BareCommand, SendsBrokenSettingsToLint) {
  user.write(".claude/settings.json", "{");
  expect_lines({"Test them with: guardfuzz lint"});
}

TEST_F(BareCommand, NamesAConfiguredGuardAndALooseScript) {
  user.write(".claude/hooks/my guard.py", "call['tool_input']");
  expect_lines({"Test them with: guardfuzz hook -- python3 '.claude/hooks/my guard.py'"});
  user.write("guardfuzz.toml", "version = 1\n[proxy]\ncommand = ['./proxy']\n");
  expect_lines({"  guardfuzz.toml: a proxy, ./proxy", "Test them with: guardfuzz proxy"});
}

}  // namespace
}  // namespace guardfuzz::testing
