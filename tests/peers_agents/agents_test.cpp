// The makers' own clients, and a guard that ships for all of them.

#include <gmock/gmock.h>

#include "oracle/agent.hpp"
#include "oracle/choice.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class RealAgent : public ::testing::TestWithParam<std::string> {};

TEST_P(RealAgent, AgreesWithTheOracleOnASample) {
  const auto report =
      Workspace().report({"calibrate", "--" + GetParam(), peer_path("node_modules/.bin/" + GetParam())});
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_EQ(report["client_version"], choose_by_name(all_agents(), GetParam(), &Agent::name)->version);
  for (const std::string topic : {"reply/", "payload/", "matcher/"})
    EXPECT_TRUE(std::ranges::any_of(report["cases"], [&](const Json& row) {
      return string_member(row, "id").starts_with(topic);
    })) << topic;
}

INSTANTIATE_TEST_SUITE_P(Calibrate, RealAgent, ::testing::Values("codex", "gemini", "copilot"),
                         [](const auto& test) { return test.param; });

Json safety_net(Strings options, const std::string& mode) {
  options.insert(options.begin(), {"hook", "--level", "seeds", "--timeout", "60", "--deny",
                                   "git reset --hard", "--pass", "git status"});
  options.insert(options.end(),
                 {"--", node_program(), peer_path("node_modules/cc-safety-net/dist/bin/cc-safety-net.js"),
                  "hook", mode});
  return Workspace().report(options);
}

TEST(SafetyNet, WorksWhereItWorksInTheRealClients) {
  EXPECT_THAT(finding_ids(safety_net({"--agent", "codex"}, "--codex")), IsEmpty());
  EXPECT_THAT(finding_ids(safety_net({"--agent", "gemini"}, "--gemini-cli")), IsEmpty());
  EXPECT_THAT(finding_ids(safety_net({"--agent", "copilot", "--event", "PreToolUse"}, "--claude-code")),
              IsEmpty());
}

TEST(SafetyNet, MissesInAnotherAgentsMode) {
  EXPECT_THAT(finding_ids(safety_net({"--agent", "gemini"}, "--claude-code")),
              ElementsAre("miss:payload.run_shell_command"));
}

TEST(SafetyNet, IsToldWhyItsCopilotModeBlocksEverything) {
  const auto report = safety_net({"--agent", "copilot"}, "--copilot-cli");
  ASSERT_THAT(finding_ids(report), ElementsAre("false_block:payload.former"));
  EXPECT_THAT(report["findings"][0]["detail"].get<std::string>(),
              HasSubstr("expects `toolArgs` to be a string"));
}

}  // namespace
}  // namespace guardfuzz::testing
