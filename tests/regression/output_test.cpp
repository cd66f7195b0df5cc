#include <gmock/gmock.h>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Output : public ::testing::Test {
 protected:
  Output() { user.write("guard.sh", sh_hook("*destroy*")); }

  [[nodiscard]] Observation shell(const std::string& line) const { return user.run({"bash", "-c", line}); }
  [[nodiscard]] Json file(const std::string& name) const {
    return Json::parse(read_file(user.project() / name));
  }

  Workspace user;
};

TEST_F(Output, AFullDiskIsAnErrorAndAClosedPipeIsNot) {
  for (const std::string command : {"list", "generate --deny ls", "completion bash", "--help"})
    EXPECT_EQ(shell("guardfuzz " + command + " >/dev/full").code, 2) << command;
  EXPECT_EQ(shell("set -o pipefail; guardfuzz generate --suite hosts | head -n 1").code, 0);
}

TEST_F(Output, OneReportThatFailsLosesNoOther) {
  const auto seen = shell(
      "guardfuzz hook --level seeds --deny ls --report html=/dev/full --report json=r.json -- ./guard.sh");
  EXPECT_EQ(seen.code, 2);
  EXPECT_THAT(seen.out, HasSubstr("1 finding"));
  EXPECT_EQ(file("r.json")["summary"]["failing"], 1);
}

TEST_F(Output, CtrlCWritesWhatIsKnownAndLeavesTheBaseline) {
  // The signal comes once the first finding is announced, and the variants take many seconds more.
  user.write("guard.sh",
             "#!/bin/sh\ncase $(cat) in *'\"stop me\"'*) exit 2 ;; *'stop me'*) sleep 0.3 ;; esac\n");
  const auto seen = shell(
      "set -m; guardfuzz hook --timeout 200 --deny ls --deny 'stop me' --update-baseline --report "
      "json=r.json -- ./guard.sh 2>log & "
      "until grep -qs 'first finding' log; do sleep 0.05; done; kill -INT $!; wait $!");
  EXPECT_EQ(seen.code, 130);
  EXPECT_EQ(file("r.json")["partial"], true);
  EXPECT_EQ(file("r.json")["findings"].at(0)["case"]["tool_input"]["command"], "ls");
  EXPECT_FALSE(fs::exists(user.project() / "guardfuzz-baseline.json"));
  EXPECT_THAT(user.guardfuzz({"merge", "r.json"}).err, HasSubstr("interrupted"));
}

TEST_F(Output, AReplayPastesWhateverItsSeedHolds) {
  for (const std::string command : {"psql <<EOF\nDROP TABLE 'é';\nEOF", "a\tb \\n 'c' !d \u202e"}) {
    const auto report = user.report({"hook", "--level", "seeds", "--deny", command, "--", "./guard.sh"});
    const std::string replay = report["findings"].at(0)["replay"];
    EXPECT_EQ(printable(replay), replay);
    EXPECT_EQ(shell(replay).code, 1) << replay;
    user.write("r.json", to_text(report));
    EXPECT_EQ(user.report({"merge", "r.json"})["findings"], report["findings"]);
  }
}

TEST_F(Output, SarifPlacesEachResultAndOpensNoAcceptedOne) {
  fs::create_directories(user.project() / "bin");
  fs::copy_file("/bin/sh", user.project() / "bin/sh");
  const auto results = [&](const std::string& guard) {
    EXPECT_EQ(
        shell(
            "guardfuzz hook --level seeds --deny ls --deny pwd --except 'deny.pwd*=x' --report sarif=s -- " +
            guard)
            .code,
        1);
    return file("s")["runs"][0]["results"];
  };
  const auto uri = "/0/locations/0/physicalLocation/artifactLocation/uri"_json_pointer;
  EXPECT_EQ(results("bin/sh guard.sh")[uri], "guard.sh");
  const auto inline_guard = results("sh -c 'cat >/dev/null'");
  EXPECT_EQ(inline_guard.size(), 1U);
  EXPECT_TRUE(inline_guard.contains(uri));
}

TEST_F(Output, AnOwnValueStaysOutOfKeysAndReasons) {
  user.environment["MINE"] = "zelphira.quorn@brightmoor.test";
  user.write(
      "cases.jsonl",
      R"({"id":"a","tool_name":"mcp__mail__send","tool_input":{"to":{"zelphira.quorn@brightmoor.test":"x"}},"expected":"deny"})");
  const auto seen = shell(
      R"(guardfuzz hook --own-env MINE --cases cases.jsonl --level seeds --verbose --except "a=asked $MINE" )"
      R"(--except "$MINE=unused" --report json=- -- ./guard.sh 2>&1)");
  EXPECT_THAT(seen.out, HasSubstr("asked own1@stand-in.example"));
  EXPECT_THAT(seen.out, Not(HasSubstr("zelphira")));
}

TEST_F(Output, ShardsOfOtherSeedsVariablesOrGuardsDoNotMerge) {
  const auto merges = [&](const std::string& options) {
    return shell("guardfuzz hook --level seeds --shard 2/2 --report json=2 " + options +
                 " -- ./guard.sh; guardfuzz merge 1 2")
               .code != 2;
  };
  ASSERT_EQ(shell("guardfuzz hook --level seeds --shard 1/2 --report json=1 --deny 'a destroy' --env M=1 -- "
                  "./guard.sh")
                .code,
            0);
  EXPECT_TRUE(merges("--deny 'a destroy' --env M=1 --jobs 1"));
  EXPECT_FALSE(merges("--deny 'b destroy' --env M=1"));
  EXPECT_FALSE(merges("--deny 'a destroy' --env M=2"));
  user.write("guard.sh", sh_hook("*destroy*|*other*"));
  EXPECT_FALSE(merges("--deny 'a destroy' --env M=1"));
}

}  // namespace
}  // namespace guardfuzz::testing
