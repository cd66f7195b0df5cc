#include "tests/warm/both_ways.hpp"

namespace guardfuzz::testing {
namespace {

TEST(NewestPython, OddHooks) { compare_odd_hooks(peer_path("tools/bin/python3"), {".py"}); }

TEST(Tsx, RunsWarmWithTheSameOutput) {
  const std::string hook =
      "import { readFileSync } from 'node:fs';\nimport { calls } from './counter';\nenum Mode { strict = 2 "
      "}\n"
      "console.log(readFileSync(0, 'utf8'), calls.push(1), process.argv, typeof "
      "require);\nprocess.exit(Mode.strict);";
  const std::string counter = "export const calls: number[] = [];";
  const auto packages = peer_path("node_modules");
  Sandbox sandbox({.fixtures = {{"hook.ts", hook},
                                {"counter.ts", counter},
                                {"module/package.json", R"({"type": "module"})"},
                                {"module/hook.ts", hook},
                                {"module/counter.ts", counter}},
                   .exposed = {packages},
                   .links = {{"node_modules", packages}}});
  for (const auto* line :
       {"npx --offline tsx hook.ts", "node_modules/.bin/tsx module/hook.ts", "node --import tsx hook.ts"})
    EXPECT_EQ(compare_both_ways(sandbox, sandbox.launch({"/bin/sh", "-c", line}), 2), 2U) << line;
}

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
