#include <gtest/gtest.h>

#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

// A baseline runs every case both ways.
void expect_agreement(Strings arguments) {
  arguments.insert(arguments.begin(), {"hook", "--level", "everyday", "--timeout", "60", "--baseline",
                                       "baseline.json", "--update-baseline"});
  const auto execution = Workspace().report(arguments)["execution"];
  EXPECT_GT(execution["warm"], 80) << execution;
  EXPECT_EQ(execution["warm"], execution["checked_cold"]);
}

TEST(RealGuards, CcSafetyNetAgrees) {
  expect_agreement({"--deny", "git reset --hard", "--env", "CC_SAFETY_NET_NO_UPDATE_CHECK=1", "--",
                    peer_path("node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"});
}

TEST(RealGuards, SensitiveCanaryAgrees) {
  expect_agreement({"--deny", "cat .env", "--", node_program(),
                    peer_path("node_modules/@coo-quack/sensitive-canary/dist/pre-tool-use-hook.js")});
}

}  // namespace
}  // namespace guardfuzz::testing
