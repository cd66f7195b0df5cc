#include <gmock/gmock.h>

#include "harness/calibration/calibration.hpp"
#include "oracle/json.hpp"
#include "tests/peers_client/client.hpp"

namespace guardfuzz::testing {
namespace {

TEST(Calibrate, FindsNoDisagreementWithThePinnedClient) {
  Workspace workspace;
  // Neither may reach the client: the first would deny every call, and the second would lead it elsewhere.
  workspace.write("../.claude/settings.json",
                  R"({"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"exit 2"}]}]}})");
  workspace.environment["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:1";
  const Json report = workspace.report({"calibrate", "--claude", pinned_client()});
  for (const Json& finding : report["findings"]) EXPECT_EQ(finding["severity"], "note") << finding;
  EXPECT_EQ(report["client_version"], measured_version.text());
  EXPECT_GE(report["summary"]["cases"], 100);
  for (const auto& topic : calibration::all_topics()) {
    const auto is_of_topic = [&](const Json& row) {
      return string_member(row, "id").starts_with(topic.name + "/");
    };
    EXPECT_TRUE(std::any_of(report["cases"].begin(), report["cases"].end(), is_of_topic)) << topic.name;
  }
}

// The planted error is an oracle from before onFailure and the check of resolved addresses.
TEST(Calibrate, ReportsAWrongOracle) {
  const Json report = Workspace().report({"calibrate", "--claude", pinned_client(), "--as-version", "2.1.228",
                                          "--only", "reply/onFailure/exit1-text", "--only",
                                          "reply/exit1/text", "--only", "network/resolve/names-allowed#0"});
  Strings causes;
  for (const Json& finding : report["findings"]) causes.push_back(finding["cause"]);
  EXPECT_THAT(causes, ::testing::UnorderedElementsAre("reply/onFailure/exit1-text",
                                                      "network/resolve/names-allowed#0"));
}

TEST(Calibrate, RecordsOnlyWhatChanged) {
  const Workspace workspace;
  const std::string kept =
      R"({"id": "exit0/allow", "outcome": "allow", "turn_ended": false, "input_rewritten": false})";
  const std::string not_run = R"({"id": "other"})";
  const fs::path file =
      workspace.write("rows/hooks/decisions.jsonl",
                      join({kept, R"({"id": "exit0/deny", "outcome": "allow"})", not_run}, "\n"));
  ASSERT_EQ(workspace
                .guardfuzz({"calibrate", "--claude", pinned_client(), "--record", "rows", "--only",
                            "reply/exit0/allow", "--only", "reply/exit0/deny"})
                .code,
            0);
  const Strings lines = split(read_file(file), '\n');
  ASSERT_GE(lines.size(), 4U);
  EXPECT_EQ(lines[0], kept);
  EXPECT_EQ(lines[2], not_run);
  const Json changed = Json::parse(lines[1]);
  EXPECT_EQ(changed["outcome"], "deny");
  EXPECT_EQ(changed["exit_code"], 0);
  EXPECT_EQ(changed["client_version"], measured_version.text());
}

TEST(Calibrate, RefusesWhatItCannotDo) {
  Workspace workspace;
  const auto complaint = [&](Strings arguments) {
    arguments.insert(arguments.begin(), "calibrate");
    const Observation seen = workspace.guardfuzz(arguments);
    return seen.code == 2 ? seen.err : "";
  };
  EXPECT_THAT(complaint({}), ::testing::HasSubstr("--claude"));
  EXPECT_THAT(complaint({"--claude", "./missing"}), ::testing::HasSubstr("is not a program"));
  EXPECT_THAT(complaint({"--claude", "/bin/true"}), ::testing::HasSubstr("is not Claude Code"));
  EXPECT_THAT(complaint({"--claude", pinned_client(), "--only", "nothing"}),
              ::testing::HasSubstr("the topics are"));
  workspace.environment["PATH"] = "/nonexistent";
  EXPECT_THAT(complaint({"--claude", pinned_client()}), ::testing::HasSubstr("only in isolation"));
}

}  // namespace
}  // namespace guardfuzz::testing
