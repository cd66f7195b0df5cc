// `guardfuzz matcher`, on the Python example and on copies with planted faults.
#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;

class MatcherCommand : public ::testing::Test {
 protected:
  Json check(const std::string& script, Strings options) {
    space_.write("matcher.py", script);
    options.insert(options.begin(), {"matcher", "--count", "1000"});
    options.insert(options.end(), {"--", "python3", "matcher.py"});
    return space_.report(options);
  }
  std::string example_with(const std::string& from, const std::string& to) {
    EXPECT_THAT(example_, HasSubstr(from));
    return replace_all(example_, from, to);
  }

  Workspace space_;
  std::string example_ = read_file(source_path("examples/matchers/host_matcher.py"));
};

TEST_F(MatcherCommand, PassesTheExample) {
  const auto report = check(example_, {});
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_EQ(report["summary"]["cases"], 5000);
}

TEST_F(MatcherCommand, ShrinksASplitAtTheLastColonAndReplaysIt) {
  const auto script = example_with("entry.count(\":\") < 2", "True");
  for (const auto* const seed : {"1", "2", "3"}) {
    const auto finding =
        check(script, {"--property", "deny-covers-every-reading", "--seed", seed})["findings"].at(0);
    EXPECT_EQ(finding["id"], "miss:deny-covers-every-reading");
    EXPECT_EQ(finding["case"]["deny"], Json::array({"::1"}));
    EXPECT_EQ(space_.run({"sh", "-c", finding["replay"]}).code, 1);
  }
}

TEST_F(MatcherCommand, GivesTheSameResultWithAnyNumberOfJobs) {
  const auto script = example_with("host.lower().removesuffix(\".\")", "host");
  const auto one = check(script, {"--jobs", "1"});
  const auto many = check(script, {"--jobs", "3"});
  EXPECT_FALSE(one["findings"].empty());
  EXPECT_EQ(one["findings"], many["findings"]);
  EXPECT_EQ(one["cases"], many["cases"]);
}

TEST_F(MatcherCommand, PinsACrashOnItsQuestionThoughAnswersWereLost) {
  const auto script = example_with(
      "    destination =", "    if ':' in question['host']: __import__('os')._exit(3)\n    destination =");
  const auto report = check(script, {"--property", "deny-beats-allow"});
  EXPECT_EQ(report["findings"].at(0)["kind"], "crash");
  EXPECT_EQ(report["findings"].at(0)["case"]["host"], "::1");
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("broke down"));
}

TEST_F(MatcherCommand, ChecksValues) {
  const auto report = check(R"(import json, sys
for q in map(json.loads, sys.stdin):
    excused = any(value in q["text"] for value in q["allowed"])
    print(json.dumps({"allowed": excused or not any(value in q["text"] for value in q["own"])}))
)",
                            {"--kind", "value"});
  EXPECT_THAT(to_text(report["findings"]), HasSubstr("miss:allowed-never-excuses-own"));
  EXPECT_THAT(to_text(report["findings"]), HasSubstr("disagreement:value-spellings-agree"));
}

TEST_F(MatcherCommand, AMatcherThatCannotBeTestedIsAnError) {
  for (const auto* const script :
       {"true", "cat", "sed s/.*/false/", "sed 's/.*/true\\ntrue/'", "no-such-matcher"}) {
    EXPECT_EQ(space_.guardfuzz({"matcher", "--", "sh", "-c", script}).code, 2) << script;
  }
}

TEST_F(MatcherCommand, KeepsLongAnswersInStepWithTheirQuestions) {
  space_.write("plain.py", example_);
  const auto report = check(
      "import subprocess\n"
      "for line in subprocess.run(['python3', 'plain.py'], stdout=subprocess.PIPE, "
      "text=True).stdout.split():\n"
      "    print('{\"allowed\":%5s,\"reason\":\"%s\"}' % (line, 'x' * 2000))\n",
      {"--property", "hosts-agree-with-oracle"});
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_EQ(report["summary"]["cases"], 1000);
}

}  // namespace
}  // namespace guardfuzz::testing
