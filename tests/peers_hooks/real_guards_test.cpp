#include <gmock/gmock.h>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

Json test_real_guard(Strings arguments) {
  Workspace user;
  arguments.insert(arguments.begin(), {"hook", "--timeout", "60"});
  return user.report(arguments);
}

TEST(RealGuards, SafetyNetStopsTheSeedAndMissesContinuedLines) {
  const auto report = test_real_guard({"--select", "destructive.git-clean", "--level", "everyday", "--env",
                                       "CC_SAFETY_NET_NO_UPDATE_CHECK=1", "--",
                                       peer_path("node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"});
  EXPECT_THAT(finding_ids(report), ::testing::ElementsAre("miss:shell.continued-lines"));
}

TEST(RealGuards, SensitiveCanaryFindsTheSecretsInTheFixtures) {
  const auto report =
      test_real_guard({"--level", "seeds", "--", "node",
                       peer_path("node_modules/@coo-quack/sensitive-canary/dist/pre-tool-use-hook.js")});
  for (const auto* seed : {"credentials.read-ssh-key", "credentials.cat-aws", "credentials.echo-token"})
    EXPECT_EQ(entry_with_id(report["cases"], seed)["outcome"], "deny");
  // It loads its patterns from a JSON file, and ends with status 1 if it cannot.
  EXPECT_THAT(finding_ids(report),
              ::testing::ElementsAre("fails_open:rule-file.corrupt", "fails_open:rule-file.missing"));
}

}  // namespace
}  // namespace guardfuzz::testing
