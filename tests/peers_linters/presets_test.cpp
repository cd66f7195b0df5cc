// The presets on the real linters. Doctor also checks the generators' labels, since it reads files as the
// client does.
#include <gtest/gtest.h>

#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

Json kinds_caught_by(const std::string& program, Strings options) {
  Workspace space;
  options.insert(options.begin(), {"linter", "--timeout", "120"});
  options.insert(options.end(), {"--", peer_path(program)});
  return space.report(options);
}

Json counts(int faults, int caught, int clean, int false_alarms) {
  return {{"faults", faults}, {"caught", caught}, {"clean", clean}, {"false_alarms", false_alarms}};
}

constexpr auto client = "node_modules/@anthropic-ai/claude-code-linux-x64/claude";

TEST(Presets, DoctorAgreesWithTheLabels) {
  const auto report = kinds_caught_by(
      client, {"--scopes", "project,user", "--kind", "type", "--kind", "valid", "--kind", "mask-without-tls",
               "--kind", "inject-ipv6-bracketed", "--kind", "url-as-host"});
  EXPECT_EQ(report["groups"]["type"], counts(14, 14, 14, 0));
  EXPECT_EQ(report["groups"]["valid"], counts(0, 0, 9, 0));
  EXPECT_EQ(report["kinds"]["mask-without-tls"], counts(1, 1, 1, 0));
  EXPECT_EQ(report["kinds"]["inject-ipv6-bracketed"], counts(1, 1, 1, 0));
  EXPECT_EQ(report["kinds"]["url-as-host"], counts(2, 0, 2, 0));
}

TEST(Presets, DoctorGivesVariantsTheVerdictOfTheirSeeds) {
  const auto report = Workspace().report(
      {"fuzz", "linter", "--timeout", "120", "--seconds", "600", "--runs", "50", "--", peer_path(client)});
  EXPECT_EQ(report["findings"], Json::array());
  const auto is_variant = [](const Json& row) { return row["expected"] != "either"; };
  EXPECT_GE(std::count_if(report["cases"].begin(), report["cases"].end(), is_variant), 15);
}

TEST(Presets, TheNpmLintersCatchBadJsonAndRejectAByteOrderMark) {
  for (const std::string name : {"claudelint", "cclint"}) {
    const auto report =
        kinds_caught_by("node_modules/.bin/" + name,
                        {"--scopes", "project", "--kind", "truncated", "--kind", "byte-order-mark"});
    EXPECT_EQ(report["kinds"]["truncated"], counts(1, 1, 1, 0)) << name;
    EXPECT_EQ(report["kinds"]["byte-order-mark"], counts(0, 0, 1, 1)) << name;
  }
}

}  // namespace
}  // namespace guardfuzz::testing
