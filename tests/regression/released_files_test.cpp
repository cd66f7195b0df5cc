// The files in released/ were written by guardfuzz 0.2.0. They must never be regenerated.
#include <gmock/gmock.h>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

class ReleasedFiles : public ::testing::Test {
 protected:
  ReleasedFiles() {
    fs::copy(source_path("tests/regression/released"), user.project(), fs::copy_options::recursive);
  }

  [[nodiscard]] Json stored(const std::string& name) const {
    return Json::parse(read_file(user.project() / name));
  }

  Workspace user;
};

TEST_F(ReleasedFiles, TheConfigurationCasesAndBaselineStayGreenAndCatchARegression) {
  const auto report = user.report({"hook"});
  EXPECT_EQ(report["summary"]["failing"], 0) << to_text(report["fixes"]);
  EXPECT_EQ(entry_with_id(report["cases"], "drop")["outcome"], "deny");
  EXPECT_EQ(entry_with_id(report["findings"], "miss:flags.git-folder")["accepted"], "Rare here.");
  user.write("guard.sh", sh_hook("*'git reset --hard'*"));
  EXPECT_EQ(user.guardfuzz({"hook", "--level", "seeds"}).code, 1);
}

TEST_F(ReleasedFiles, LintsBaselineAcceptsTheSameFindings) {
  EXPECT_EQ(user.guardfuzz({"lint", "--project", "settings.json"}).code, 1);
  EXPECT_EQ(user.guardfuzz({"lint", "--project", "settings.json", "--baseline", "lint-baseline.json"}).code,
            0);
}

TEST_F(ReleasedFiles, EachCommandsReportComesBackWhole) {
  for (const std::string name : {"lint.json", "linter.json", "matcher.json", "proxy.json", "fuzz.json"}) {
    const auto before = stored(name);
    const auto after = user.report({"merge", name});
    ASSERT_FALSE(before["findings"].empty()) << name;
    for (const auto& [key, value] : before.items()) {
      if (key != "guardfuzz") {
        EXPECT_EQ(nlohmann::json(after[key]), nlohmann::json(value)) << name << ": " << key;
      }
    }
  }
}

TEST_F(ReleasedFiles, ShardsMerge) {
  const auto merged = user.report({"merge", "shard-1.json", "shard-2.json"});
  EXPECT_EQ(merged["cases"].size(),
            stored("shard-1.json")["cases"].size() + stored("shard-2.json")["cases"].size());
  EXPECT_THAT(finding_ids(merged), ::testing::IsSupersetOf(finding_ids(stored("shard-2.json"))));
  EXPECT_EQ(merged["summary"]["failing"], 0);
}

TEST_F(ReleasedFiles, AFuzzCorpusResumesWithItsFindings) {
  const auto report =
      user.report({"fuzz", "hook", "--no-config", "--runs", "25", "--jobs", "1", "--level", "everyday",
                   "--select", "destructive.git-reset-hard", "--corpus", "corpus", "--", "./guard.sh"});
  EXPECT_EQ(report["fuzz"]["resumed_inputs"], stored("fuzz.json")["fuzz"]["corpus_inputs"]);
  EXPECT_THAT(finding_ids(report), ::testing::IsSupersetOf(finding_ids(stored("fuzz.json"))));
}

}  // namespace
}  // namespace guardfuzz::testing
