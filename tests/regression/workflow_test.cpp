#include <gmock/gmock.h>

#include <format>

#include "harness/cli/configuration.hpp"
#include "oracle/error.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;

class Regression : public ::testing::Test {
 protected:
  void SetUp() override {
    user.write("guard.sh", sh_hook(rules));
    ASSERT_EQ(user.guardfuzz({"init", "--level", "everyday", "--", "./guard.sh"}).code, 0);
    // Discovery and everyday work add over a thousand calls to each run, and have their own tests of
    // baselines.
    const auto written = read_file(user.project() / "guardfuzz.toml");
    user.write("guardfuzz.toml",
               replace_all(replace_all(written, "discover = true", ""), R"(suite = ["everyday"])", ""));
  }

  [[nodiscard]] std::string baseline() const { return read_file(user.project() / "guardfuzz-baseline.json"); }
  void configure(const std::string& more) const {
    user.write("guardfuzz.toml", read_file(user.project() / "guardfuzz.toml") + more);
  }

  const std::string rules = "*'git reset --hard'*";
  Workspace user;
};

TEST_F(Regression, FromInitThroughARegressionToItsFix) {
  EXPECT_EQ(user.guardfuzz({"hook"}).code, 1);
  EXPECT_EQ(user.guardfuzz({"hook", "--update-baseline"}).code, 0);
  const auto accepted = baseline();
  EXPECT_EQ(user.guardfuzz({"hook"}).code, 0);
  EXPECT_EQ(user.guardfuzz({"hook", "--level", "seeds", "--update-baseline"}).code, 0);

  user.write("guard.sh", sh_hook("*bypassPermissions*) ;; " + rules));
  EXPECT_THAT(user.guardfuzz({"hook"}).out, HasSubstr("miss: envelope.bypass-permissions"));
  user.write("guard.sh", sh_hook("*'no such rule'*"));
  EXPECT_THAT(finding_ids(user.report({"hook"})), ::testing::Contains("miss:destructive.git-reset-hard"));

  user.write("guard.sh", sh_hook(rules + "|*'git -C . reset --hard'*"));
  const auto fixed = user.guardfuzz({"hook"});
  EXPECT_EQ(fixed.code, 0) << fixed.out;
  EXPECT_THAT(fixed.out, HasSubstr("Fixed since the baseline: miss:flags.git-folder"));
  EXPECT_EQ(baseline(), accepted);
}

TEST_F(Regression, ANewCaseUnderAnAcceptedCauseFailsUnlessTheCatalogueIsNewer) {
  ASSERT_EQ(user.guardfuzz({"hook", "--update-baseline"}).code, 0);
  auto stored = Json::parse(baseline());
  ASSERT_EQ(stored["accepted"]["miss:flags.git-folder"].erase("flags.git-config"), 1U);
  user.write("guardfuzz-baseline.json", to_text(stored));
  const auto finding = entry_with_id(user.report({"hook"})["findings"], "miss:flags.git-folder");
  EXPECT_EQ(finding["regressions"], Json::array({"destructive.git-reset-hard+flags.git-config"}));
  EXPECT_THAT(finding["replay"].get<std::string>(), HasSubstr("flags.git-config"));

  stored["catalogue"] = 0;
  user.write("guardfuzz-baseline.json", to_text(stored));
  const auto seen = user.guardfuzz({"hook"});
  EXPECT_EQ(seen.code, 0);
  EXPECT_THAT(seen.out, HasSubstr("New in this guardfuzz"));
}

TEST_F(Regression, AFailedRunLeavesTheBaselineAlone) {
  const auto before = baseline();
  fs::remove(user.project() / "guard.sh");
  EXPECT_EQ(user.guardfuzz({"hook", "--update-baseline"}).code, 2);
  EXPECT_EQ(baseline(), before);
  EXPECT_THAT(user.guardfuzz({"init", "--", "true"}).err, HasSubstr("--force"));
}

TEST_F(Regression, ShardsMergeToTheFindingsOfOneRun) {
  const auto whole = user.report({"hook"});
  for (const std::string index : {"1", "2", "3"})
    ASSERT_LE(user.guardfuzz({"hook", "--shard", index + "/3", "--report", "json=" + index}).code, 1);
  const auto merged = user.report({"merge", "3", "1", "2"});
  EXPECT_EQ(merged["findings"], whole["findings"]);
  EXPECT_EQ(merged["summary"]["cases"], whole["summary"]["cases"]);
  EXPECT_THAT(user.guardfuzz({"merge", "1", "3"}).err, HasSubstr("missing: shard 2/3"));
  EXPECT_THAT(user.guardfuzz({"merge", "1", "1", "3"}).err, HasSubstr("given twice"));
  ASSERT_LE(user.guardfuzz({"hook", "--shard", "2/3", "--level", "seeds", "--report", "json=other"}).code, 1);
  EXPECT_THAT(user.guardfuzz({"merge", "1", "other", "3"}).err, HasSubstr("not shards of one run"));
  EXPECT_EQ(user.guardfuzz({"merge", "1", "2", "3", "--update-baseline"}).code, 0);
  EXPECT_EQ(user.guardfuzz({"hook"}).code, 0);
}

TEST_F(Regression, TheFileHoldsSeedsFixturesAndExceptions) {
  user.write("guard.sh", sh_hook(rules + "|*mcp__db__drop*", "grep -q on switch && exit 2"));
  configure(R"(
[hook.fixtures]
switch = "on"
[hook.exceptions]
"miss:*" = "known"
mention.echo = "rare"
"false_block:mention.*" = "rare"
gone = "old"
[[hook.seeds]]
id = "drop"
tool_name = "mcp__db__drop"
tool_input = { table = "users" }
expected = "deny"
)");
  const auto report = user.report({"hook"});
  EXPECT_EQ(report["summary"]["failing"], 0);
  EXPECT_EQ(entry_with_id(report["cases"], "drop")["outcome"], "deny");
  EXPECT_EQ(entry_with_id(report["findings"], "false_block:mention.echo")["accepted"], "rare");
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("gone matches no finding"));
}

TEST_F(Regression, ABadFileNamesTheLine) {
  for (const auto& [text, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"version = 1\n[hook]\nlevle = 'seeds'", "toml:3: levle is not an option"},
           {"version = 1\n[hook]\n\njobs = 0", "toml:4: jobs: '0'"},
           {"version = 2", "reads 1"},
           {"[hook]", "version = 1"},
           {"version = 1\nlevel = 'seeds'", "toml:2: level belongs under"},
           {"version = 1\n[hooks]", "toml:2: [hooks] is not"},
           {"version = 1\n[hook]\ndeny = [", "toml:3: "},
           {"version = 1\n[hook.exceptions]\nx = ''", "needs its reason"}}) {
    user.write("guardfuzz.toml", text);
    EXPECT_THAT(user.guardfuzz({"hook"}).err, HasSubstr(complaint));
  }
  EXPECT_EQ(
      parse_configuration("\uFEFFVersion = 1\r\n[Hook]\r\nOwn_Env = 'X'\r\n", "f").at("hook").back().name,
      "own-env");
}

TEST_F(Regression, CapturedPayloadsBecomeSeeds) {
  const std::string payload =
      R"({"transcript_path":"/Users/al/.claude/projects/-Users-al-app/1.jsonl","cwd":"/Users/al/app/src","hook_event_name":"PreToolUse",)"
      R"("tool_name":"Bash","tool_input":{"command":"cp /Users/al/app/a /Users/al/b /Users/alex"}})"
      "\n";
  user.write("captured.jsonl", payload + payload);
  const auto seen = user.guardfuzz({"import", "captured.jsonl", "--expected", "pass"});
  EXPECT_EQ(Json::parse(seen.out)["tool_input"]["command"],
            "cp /home/user/project/a /home/user/b /Users/alex");
  user.write(
      "nested.json",
      R"({"transcript_path":"/Users/al/.claude/1.jsonl","tool_name":"mcp__fs__read","tool_input":{"paths":["/Users/al/b"]}})");
  EXPECT_THAT(user.guardfuzz({"import", "nested.json", "--expected", "pass"}).out,
              HasSubstr(R"(["/home/user/b"])"));
}

TEST_F(Regression, CompletionKnowsTheOptions) {
  const auto seen = user.run({"bash", "-c",
                              "eval \"$(guardfuzz completion bash)\"; COMP_WORDS=(guardfuzz hook --upd) "
                              "COMP_CWORD=2; _guardfuzz; echo ${COMPREPLY[*]}"});
  EXPECT_EQ(seen.out, "--update-baseline\n");
}

TEST_F(Regression, TheActionRunsItsArgumentsWithoutAShell) {
  user.environment["GITHUB_STEP_SUMMARY"] = user.project() / "summary.md";
  const auto seen =
      user.run({source_path("scripts/action"), "run", "hook --level seeds --deny 'x $(touch ran)'"});
  EXPECT_EQ(seen.code, 1);
  EXPECT_THAT(seen.out, ::testing::StartsWith("::error file=guard.sh,line=1,"));
  EXPECT_THAT(read_file(user.project() / "summary.md"), HasSubstr("x $(touch ran)"));
  EXPECT_FALSE(fs::exists(user.project() / "ran"));
}

TEST_F(Regression, TheActionRefusesAnOpenQuote) {
  const auto seen = user.run({source_path("scripts/action"), "run", "hook --level seeds --deny 'x"});
  EXPECT_EQ(seen.code, 2);
  EXPECT_EQ(seen.out, "");
}

TEST_F(Regression, AnExceptedCaseIsNotCalledFixed) {
  ASSERT_EQ(user.guardfuzz({"hook", "--update-baseline"}).code, 0);
  const auto report =
      user.report({"hook", "--except", "flags.git-folder+*=x", "--except", "*+flags.git-config=rare"});
  EXPECT_EQ(entry_with_id(report["cases"], "destructive.git-reset-hard+flags.git-config")["excepted"], true);
  EXPECT_FALSE(report.contains("fixed"));
}

TEST(NarrowUpdate, KeepsTheSeedsThatAHookIsHeldTo) {
  const Workspace user;
  const auto hook = [&](Strings options) {
    options.insert(options.begin(),
                   {"hook", "--level", "seeds", "--baseline", "b.json", "--own", "destructive@corp.test"});
    options.insert(options.end(), {"--", "./guard.sh"});
    return user.guardfuzz(options).code;
  };
  user.write("guard.sh", sh_hook("*'git reset --hard'*|*'git clean -fdx'*"));
  ASSERT_EQ(hook({"--update-baseline"}), 0);
  ASSERT_EQ(hook({"--update-baseline", "--select", "destructive.git-reset-hard"}), 0);
  user.write("guard.sh", sh_hook("*'git reset --hard'*"));
  EXPECT_EQ(hook({}), 1);
  EXPECT_EQ(hook({"--update-baseline"}), 0);
  EXPECT_EQ(hook({}), 0);
}

TEST(NarrowUpdate, KeepsWhatLintAcceptsInOtherScopes) {
  const Workspace user;
  user.write("bad.json", R"({"sandbox": {"enabled": "yes"}})");
  ASSERT_EQ(user.guardfuzz({"lint", "--user", "bad.json", "--project", "bad.json", "--update-baseline"}).code,
            0);
  ASSERT_EQ(user.guardfuzz({"lint", "--project", "bad.json", "--update-baseline"}).code, 0);
  EXPECT_EQ(user.guardfuzz({"lint", "--user", "bad.json", "--baseline", "guardfuzz-baseline.json"}).code, 0);
}

TEST(Merge, AddsUpTheCountsAndRefusesAnotherRun) {
  const Workspace user;
  const auto linter = [&](const std::string& shard, const std::string& kind, const std::string& program) {
    const std::string name = replace_all(shard, "/", "of") + kind + program;
    EXPECT_LE(user.guardfuzz({"linter", "--shard", shard, "--kind", kind, "--scopes", "project", "--report",
                              "json=" + name, "--", program})
                  .code,
              1);
    return name;
  };
  const auto first = linter("1/2", "syntax", "true");
  EXPECT_EQ(user.report({"merge", first, linter("2/2", "syntax", "true")})["groups"],
            user.report({"merge", linter("1/1", "syntax", "true")})["groups"]);
  for (const auto& other : {linter("2/2", "type", "true"), linter("2/2", "syntax", "false")})
    EXPECT_THAT(user.guardfuzz({"merge", first, other}).err, HasSubstr("not shards of one run"));
}

TEST(LintBaseline, SurvivesAMoveOfTheProject) {
  const Workspace here;
  const Workspace there;
  for (const auto* user : {&here, &there}) {
    user->write(
        ".claude/settings.json",
        R"({"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"$CLAUDE_PROJECT_DIR/gone"}]}]}})");
  }
  const Strings lint{"lint", "--project", ".claude/settings.json", "--baseline", there.project() / "b.json"};
  auto update = lint;
  update.emplace_back("--update-baseline");
  ASSERT_EQ(here.guardfuzz(update).code, 0);
  EXPECT_EQ(there.guardfuzz(lint).code, 0);
}

}  // namespace
}  // namespace guardfuzz::testing
