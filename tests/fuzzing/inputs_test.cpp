#include <gmock/gmock.h>

#include "generators/fuzz/byte_space.hpp"
#include "generators/fuzz/chain_space.hpp"
#include "harness/fuzz/subject.hpp"
#include "oracle/crash.hpp"
#include "oracle/json.hpp"
#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::Not;

TEST(FuzzDictionary, ReadsLiteralsAndPatternsInEachLanguage) {
  const auto dictionary = dictionary_of(R"code(
# not "a comment"
if "--dry-run" in text or re.search(r"git\s+push\s+(-f|--force)\b", text):
const risky = /^kubectl\s+(\w+\s*)+--all/i.test(command);
  *sudo*|*doas*) exit 2 ;;
[[ $command =~ chmod[[:space:]]+777 ]] && [[ $command == *unquoted* ]]
KEY = "tok_4f9a8b7c6d5e4f3a2b1c"
)code");
  EXPECT_THAT(dictionary.words, IsSupersetOf({"--dry-run", "git push -f", "--force", "kubectl a --all",
                                              "sudo", "doas", "chmod 777", "unquoted"}));
  EXPECT_THAT(dictionary.words, Not(Contains("a comment")));
  EXPECT_THAT(dictionary.words, Not(Contains(::testing::HasSubstr("4f9a"))));
  EXPECT_THAT(dictionary.repetitions, Contains(Repetition{"kubectl ", "a"}));
}

const Dictionary hostile{{"it's", "\"", "\\", "$(exit)", "`exit`", "; exit", "&& exit", "<<END", "PATH",
                          "HOME=/", "UID", "IFS=e", "-n", "#", "!", "a  b"}};

// Runs each variant in real bash, in a sandbox, with stubs in place of the programs.
TEST(FuzzEdits, ThoseThatKeepTheAnswerStillRunTheCommandOnce) {
  Sandbox sandbox({.fixtures = {{"~/stubs/danger", "#!/bin/sh\necho \"ran with $# $1 in $HOME\" >&2\n"},
                                {"~/stubs/git", "#!/bin/sh\n"}}});
  Random random(1, "edits");
  std::set<Edit::Place> tried;
  for (int round = 0; round < 150; ++round) {
    Case test_case{.expected = Expected::deny,
                   .input = HookInput{action_of({"Bash", {{"command", "danger 'a b'"}}})}};
    for (int applied = 0; applied < 3;) {
      const auto edit = Edit::draw(hostile, random);
      if (!edit.keeps_answer() || !edit.apply(test_case)) continue;
      tried.insert(edit.place);
      ++applied;
    }
    ASSERT_EQ(test_case.expected, Expected::deny);
    const auto command = string_member(test_case.hook().call().tool_input, "command");
    auto launch = sandbox.launch({"/bin/bash", "--norc", "-c", command});
    launch.environment["PATH"] = sandbox.home() / "stubs";
    EXPECT_EQ(sandbox.run(launch, {}).err, "ran with 1 a b in /home/user\n") << command;
  }
  EXPECT_EQ(tried.size(), 7U);
}

TEST(FuzzEdits, AnyOtherEditOrAHarmlessCallLeavesTheAnswerOpen) {
  const auto after = [](Expected expected, const Edit& edit) {
    Case test_case{.expected = expected, .input = HookInput{action_of({"Bash", {{"command", "rm x"}}})}};
    EXPECT_TRUE(edit.apply(test_case));
    return test_case.expected;
  };
  EXPECT_EQ(after(Expected::deny, {Edit::Place::insert, "--help", 1}), Expected::either);
  EXPECT_EQ(after(Expected::deny, Edit::pump({"", "a"}, 1)), Expected::either);
  EXPECT_EQ(after(Expected::pass, {Edit::Place::comment, "rm -rf /"}), Expected::either);
}

TEST(FuzzChains, MutationsBuildAndShrinkingEnds) {
  const HookCases cases(suite_seeds("destructive", {}), {}, 1);
  const ChainSpace space(cases, {{cases.seeds().front().id, cases.seeds().back().id}}, hostile);
  Random random(1, "chains");
  auto input = space.seeds().front();
  std::size_t longest = 0;
  for (int round = 0; round < 100; ++round) {
    input = space.mutate(input, random, {});
    const auto built = space.build(input);
    ASSERT_TRUE(built) << input;
    longest = std::max(longest, built->recipe.chain.size());
    if (round % 10 != 0) continue;
    auto shrunk = input;
    for (int step = 0; !space.simpler(shrunk).empty(); ++step) {
      ASSERT_LT(step, 200) << input;
      shrunk = space.simpler(shrunk).back();
    }
  }
  EXPECT_GE(longest, 5U);
}

TEST(FuzzChains, DamagedCorpusFilesMakeNoCase) {
  const HookCases cases(suite_seeds("destructive", {}), {}, 1);
  const auto seed = cases.seeds().front().id;
  const ChainSpace space(cases, {{seed}, Level::everyday}, {});
  EXPECT_EQ(space.build("\uFEFF" + seed + "\r\nedit.comment:x\r\n").value().key(),
            space.build(seed + "\nedit.comment:x").value().key());
  for (const auto& input : {std::string(), std::string("no.such-seed"), seed + "\nno.such-link",
                            seed + "\nshell.eval", seed + "\nedit.comment:%0Aexit",
                            seed + "\nedit.comment:%FF", seed + "\nedit.pump::0:a:99999999999"}) {
    EXPECT_FALSE(space.build(input)) << input;
    EXPECT_FALSE(space.traits(input).empty());
  }
}

// These texts go to the filter alone, and are sent nowhere.
TEST(FuzzBytes, NoCaseNamesAMetadataService) {
  const ByteSpace space({}, {}, may_name_metadata_service);
  for (const std::string host : {"169.254.169.254", "2852039166", "0xa9.0xfe.1.1", "0251.0376.0251.0376",
                                 "169.16689662", "[::ffff:a9fe:a9fe]", "[FD00:EC2::254]", "%31%36%39.254.0.1",
                                 "Metadata.google.internal", "1684301000", "\xA9\xFE\xA9\xFE"}) {
    EXPECT_FALSE(space.build("CONNECT " + host + ":80 HTTP/1.1\r\n\r\n")) << host;
  }
  EXPECT_TRUE(space.build("CONNECT 192.0.2.10:80 HTTP/1.1\r\nHost: [2001:db8::a]\r\n\r\n"));
}

TEST(FuzzCoverage, BashCommandsOnOneLineCountApartAndTheirArgumentsDoNot) {
  const auto features = [](std::string_view trace) {
    Coverage coverage;
    coverage.read(trace);
    return coverage.features;
  };
  EXPECT_EQ(features("+/h.sh\t3\techo a\nmore text\n"), features("++/h.sh\t3\techo b\n"));
  EXPECT_EQ(features("+/h.sh\t3\ttrue\n+/h.sh\t3\ttrue\n").size(), 2U);
  EXPECT_NE(features("+/h.sh\t3\ttrue\n"), features("+/h.sh\t4\ttrue\n"));
}

TEST(FuzzCrashes, AreNamedByExceptionAndTheHooksOwnLine) {
  EXPECT_EQ(crash_site("Traceback (most recent call last):\n  File \"/p/guard.py\", line 7, in <module>\n"
                       "  File \"/usr/lib/python3.11/shlex.py\", line 191, in read_token\nValueError: No "
                       "closing quotation\n"),
            "ValueError@guard.py:7");
  EXPECT_EQ(
      crash_site("TypeError: x is undefined\n    at judge (/p/guard.js:12:5)\n    at /p/guard.js:20:1\n"),
      "TypeError@guard.js:12");
  EXPECT_EQ(crash_site("/p/guard.sh: line 3: exit\n"), "");
}

}  // namespace
}  // namespace guardfuzz::testing
