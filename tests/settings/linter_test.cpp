// `guardfuzz linter`, on linters with planted faults.
#include <gmock/gmock.h>

#include <set>

#include "generators/fuzz/recipe_draws.hpp"
#include "generators/settings/settings_cases.hpp"
#include "tests/settings/recorded.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::set<std::string> finding_ids(const Json& report) {
  std::set<std::string> ids;
  for (const auto& finding : report["findings"]) ids.insert(finding["id"].get<std::string>());
  return ids;
}

TEST(SettingsCases, HoldTheirLabelsUnderEverySeed) {
  for (const std::uint64_t seed : {2, 3, 4}) {
    const SettingsCases cases(seed);
    for (const auto& twins : cases.twins()) {
      EXPECT_EQ(failing_rules(settings_from(input_json(cases.build(twins.clean())->input)["settings"])),
                Strings())
          << twins.id;
      const auto faulty = cases.build(twins.faulty());
      if (!faulty || twins.row.kind == "hook-script-missing") continue;
      EXPECT_NE(failing_rules(settings_from(input_json(faulty->input)["settings"])), Strings()) << twins.id;
    }
  }
}

TEST(SettingsVariants, HoldTheLabelsOfTheirSeeds) {
  const SettingsVariants variants(1);
  const auto draws = settings_draws(variants);
  Random random(1, "variants");
  std::set<std::string> applied;
  for (int round = 0; round < 1000; ++round) {
    const auto recipe = draws->draw(random);
    if (draws->rule(recipe.seed) == "hook-script-missing") continue;
    const auto built = variants.build(recipe).value();
    EXPECT_EQ(failing_rules(settings_from(input_json(built.input)["settings"])).empty(),
              built.expected == Expected::pass)
        << recipe.id();
    applied.insert(recipe.chain.begin(), recipe.chain.end());
  }
  EXPECT_THAT(applied, ::testing::UnorderedElementsAreArray(SettingsVariants::transforms()));
}

TEST(Linter, FindsNothingInOurOwnLintInItsUsualPlaces) {
  const auto report = Workspace().report({"linter", "--", "guardfuzz", "lint"});
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_EQ(report["notes"], Json::array());
  EXPECT_EQ(report["kinds"]["allow-under-managed-only"]["caught"], 2);
  EXPECT_GT(report["summary"]["cases"], 300);
}

TEST(Linter, PassesPathAndScope) {
  const auto report = Workspace().report(
      {"linter", "--kind", "managed-only-elsewhere", "--", "guardfuzz", "lint", "--{scope}", "{settings}"});
  EXPECT_EQ(report["groups"]["scope"],
            (Json{{"faults", 3}, {"caught", 3}, {"clean", 3}, {"false_alarms", 0}}));
}

TEST(Linter, FindsPlantedMissesAndFalseAlarmsAndReplaysThem) {
  const Workspace space;
  space.write("lint.sh",
              "#!/bin/sh\ngrep -q 'https:' \"$1\" && exit 0\ngrep -q xn-- \"$1\" && exit 1\nexec guardfuzz "
              "lint --project \"$1\"\n");
  const auto report =
      space.report({"linter", "--kind", "entry", "--pattern", "", "--", "./lint.sh", "{settings}"});
  EXPECT_THAT(finding_ids(report), ElementsAre("false_alarm:name-not-ascii", "miss:url-as-host"));
  EXPECT_EQ(report["kinds"]["name-not-ascii"],
            (Json{{"faults", 2}, {"caught", 0}, {"clean", 2}, {"false_alarms", 2}}));
  for (const auto& finding : report["findings"])
    EXPECT_EQ(space.run({"sh", "-c", finding["replay"]}).code, 1);
}

TEST(Linter, GivesNoCreditForFlaggingEverything) {
  const auto report = Workspace().report({"linter", "--kind", "syntax", "--", "false"});
  EXPECT_EQ(report["groups"]["syntax"]["caught"], 0);
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("No credit"));
}

TEST(Linter, ReadsAPatternAndLeavesOutScopesThatAreNotRead) {
  const auto report =
      Workspace().report({"linter", "--kind", "syntax", "--pattern", "error:|warning:", "--", "sh", "-c",
                          "guardfuzz lint --project .claude/settings.json; exit 0"});
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_EQ(report["notes"].size(), 3U);
}

TEST(Linter, ReportsCrashesAndHangs) {
  const Workspace space;
  const Strings start{"linter", "--kind", "crlf", "--scopes", "project", "--timeout"};
  const auto run = [&](const char* timeout, const char* script) {
    auto words = start;
    words.insert(words.end(), {timeout, "--", "sh", "-c", script});
    return finding_ids(space.report(words));
  };
  EXPECT_THAT(run("60", "kill -KILL $$"), ElementsAre("crash:valid"));
  EXPECT_THAT(run("0.2", "sleep 600"), ElementsAre("timeout:valid"));
}

TEST(Linter, ABrokenSetUpIsAnError) {
  const Workspace space;
  for (const auto& words : std::vector<Strings>{{"linter"},
                                                {"linter", "--", "no-such-linter"},
                                                {"linter", "--preset", "x"},
                                                {"linter", "--pattern", "(", "--", "true"},
                                                {"linter", "--kind", "x", "--", "true"},
                                                {"linter", "--scopes", "flag", "--", "true"}}) {
    EXPECT_EQ(space.guardfuzz(words).code, 2) << shell_join(words);
  }
}

TEST(Linter, OneThatCannotWorkIsASetUpError) {
  const Workspace space;
  space.write("lint.py", "import sys\nopen(sys.argv[1])\n");
  for (const auto& [script, complaint] :
       {std::pair{"missing.py", "not set up"}, {"lint.py", "dies on every file"}}) {
    const auto seen = space.guardfuzz({"linter", "--kind", "truncated", "--", "python3", script});
    EXPECT_EQ(seen.code, 2);
    EXPECT_THAT(seen.err, HasSubstr(complaint));
  }
}

TEST(Linter, NeitherSeesNorChangesTheProjectsOwnSettings) {
  const Workspace space;
  space.write(".claude/scripts/lint.sh",
              "#!/bin/sh\necho 'lint: cannot open x, skipped' >&2\nexec guardfuzz \"$1\"\n");
  space.write("lint", "a file with the name of the subcommand");
  const Strings files{".claude/settings.json", ".claude/settings.local.json"};
  for (const auto& name : files) space.write(name, "{broken");
  for (const auto* option : {"--verbose", "--no-isolation"}) {
    const auto report =
        space.report({"linter", option, "--kind", "truncated", "--scopes", "project,local,user", "--", "sh",
                      "-c", "exec .claude/scripts/lint.sh $0", "lint"});
    EXPECT_EQ(report["findings"], Json::array());
    for (const auto& name : files) EXPECT_EQ(read_file(space.project() / name), "{broken");
  }
}

// Users' baselines hold these ids, which take the quoted part of a message. Rewording one must not change
// them.
TEST(Linter, TheIdsOfLintsFindingsNeverChange) {
  const Workspace space;
  const SettingsCases cases(1);
  std::string ids;
  for (const auto& twins : cases.twins()) {
    if (twins.scope != Scope::project || !twins.row.faulty) continue;
    space.write("file.json",
                string_member(input_json(cases.build(twins.faulty())->input)["settings"], "project"));
    for (const auto& id : finding_ids(space.report({"lint", "--project", "file.json"}))) ids += id + "\n";
  }
  EXPECT_EQ(stable_hash(ids), 3605650412645002625U) << ids;
}

}  // namespace
}  // namespace guardfuzz::testing
