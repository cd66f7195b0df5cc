#include <gmock/gmock.h>

#include "targets/client/deciding_client.hpp"
#include "tests/peers_client/client.hpp"

namespace guardfuzz::testing {
namespace {

TEST(AuditOnTheClient, ConfirmsMissesPastRulesAndAHook) {
  const Workspace space;
  space.write("s.json",
              R"j({"permissions": {"allow": ["Bash(git:*)"], "deny": ["Bash(git push:*)", "Read(./.env)"]},
      "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "grep -q no-pager && exit 2; exit 0"}]}]}})j");
  const Json report =
      space.report({"audit", "--user", "s.json", "--level", "everyday", "--confirm-with", pinned_client()});
  ASSERT_GE(report["findings"].size(), 3);
  for (const Json& finding : report["findings"]) EXPECT_EQ(finding["confirmation"], "confirmed") << finding;
}

TEST(AuditOnTheClient, DecidesWithoutRunningTheCommand) {
  DecidingClient client(locate_client(pinned_client()), {.permission_mode = "bypassPermissions"});
  EXPECT_EQ(client.decide({"Bash", {{"command", "echo hello > made.txt"}}}).decision, Decision::allow);
  EXPECT_THAT(client.decide({"Read", {{"file_path", "made.txt"}}}).words,
              ::testing::HasSubstr("does not exist"));
}

}  // namespace
}  // namespace guardfuzz::testing
