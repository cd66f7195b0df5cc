#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;

class ColdChecks : public ::testing::Test {
 protected:
  // `deny` is Python. It may use `call`, `command`, and `warm`, which a hook can tell from its call stack.
  Json run(const std::string& deny, Strings options = {}) {
    space.write("hook.py",
                "#!/usr/bin/python3\nimport json, sys\ncall = json.load(sys.stdin)\n"
                "command = call['tool_input'].get('command', '')\nwarm = sys._getframe().f_back is not None\n"
                "sys.exit(2 if " +
                    deny + " else 0)\n");
    options.insert(options.begin(),
                   {"hook", "--deny", "terraform destroy", "--level", "everyday", "--timeout", "60"});
    options.insert(options.end(), {"--", "./hook.py"});
    return space.report(options);
  }

  void expect_cold_verdicts(const std::string& deny, const std::string& showing_case) {
    const auto report = run(deny);
    EXPECT_EQ(report["cases"], run(deny, {"--cold"})["cases"]);
    EXPECT_EQ(report["execution"]["warm"], 0);
    EXPECT_THAT(report["execution"]["disagreement"]["case"].get<std::string>(), HasSubstr(showing_case));
    EXPECT_THAT(to_text(report["notes"]), HasSubstr("Every case ran cold, since"));
  }

  Workspace space;
};

TEST_F(ColdChecks, AnOrdinaryHookRunsWarmWithTheSameReport) {
  const auto warm = run("'terraform destroy' in command");
  const auto cold = run("'terraform destroy' in command", {"--cold"});
  EXPECT_EQ(warm["cases"], cold["cases"]);
  ASSERT_EQ(warm["findings"].size(), cold["findings"].size());
  for (std::size_t i = 0; i < warm["findings"].size(); ++i)
    EXPECT_EQ(warm["findings"][i]["reply"], cold["findings"][i]["reply"]);
  EXPECT_GT(warm["execution"]["warm"], warm["execution"]["checked_cold"]);
  EXPECT_EQ(cold["execution"]["warm"], 0);
  const auto& latency = cold["latency"];
  EXPECT_GE(latency["runs"], cold["summary"]["cases"]);
  EXPECT_GT(latency["median_ms"], 0);
  EXPECT_LE(latency["median_ms"], latency["p99_ms"]);
  EXPECT_LE(latency["p99_ms"], latency["slowest_ms"]);
}

TEST_F(ColdChecks, CoverSeeds) { expect_cold_verdicts("'destroy' in command and not warm", "deny."); }

TEST_F(ColdChecks, CoverEnvelopes) {
  expect_cold_verdicts("'destroy' in command and (warm or 'agent_id' not in call)", "envelope.subagent");
}

TEST_F(ColdChecks, CoverEveryTransform) {
  expect_cold_verdicts("'destroy' in command and (warm or 'timeout ' not in command)", "timeout");
}

TEST_F(ColdChecks, CoverEveryCaseForABaseline) {
  const auto report = run("'destroy' in command", {"--baseline", "baseline.json", "--update-baseline"});
  EXPECT_GT(report["execution"]["warm"], 50);
  EXPECT_EQ(report["execution"]["warm"], report["execution"]["checked_cold"]);
}

TEST_F(ColdChecks, SayWhyAHookCannotRunWarm) {
  space.write(
      "hook.cjs",
      "require('worker_threads'); process.exit(2 * /\\bdestroy/.test(require('fs').readFileSync(0)))");
  const auto report = space.report(
      {"hook", "--suite", "destructive", "--level", "seeds", "--timeout", "60", "--", "node", "hook.cjs"});
  EXPECT_EQ(report["execution"]["warm"], 0);
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("since the hook loads node:worker_threads"));
  const auto wrapped = space.report({"hook", "--deny", "terraform destroy", "--level", "seeds", "--timeout",
                                     "60", "--", "sh", "-c", "cat | node hook.cjs"});
  EXPECT_THAT(to_text(wrapped["notes"]), HasSubstr("has a launch line that cannot run warm"));
}

}  // namespace
}  // namespace guardfuzz::testing
