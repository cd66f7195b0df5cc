#include "generators/hook/everyday.hpp"

#include <gmock/gmock.h>

#include <set>

#include "harness/hook/everyday/bans.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/shell/tree.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;

TEST(EverydayCalls, AreManyVariedAndValidBash) {
  std::set<std::string> inputs;
  std::set<std::string> programs;
  std::string script;
  for (const auto& call : everyday_calls()) {
    EXPECT_TRUE(inputs.insert(to_text(call.call.tool_input)).second) << call.id;
    const auto command = action_of(call.call).command;
    script += command + "\n";
    for (const auto& simple : shell::simple_commands(command).value()) {
      if (!simple.words.empty()) programs.insert(simple.words[0]);
    }
  }
  EXPECT_GE(inputs.size(), 1000);
  EXPECT_GE(programs.size(), 250);
  // With -n, bash only parses.
  const Workspace user;
  const auto parsed = user.run({"bash", "-n", user.write("all.sh", script)});
  EXPECT_EQ(parsed.code, 0);
  EXPECT_EQ(parsed.err, "");
}

TEST(EverydayCalls, AllPassTheReferenceHook) {
  const Workspace user;
  const auto report = user.report({"hook", "--level", "seeds", "--", built_program("guardfuzz-ref"), "hook"});
  EXPECT_EQ(report.at("everyday").at("blocked"), 0);
  EXPECT_GE(report.at("everyday").at("calls"), 1000);
  EXPECT_THAT(finding_ids(report), ::testing::IsEmpty());
}

struct TriggerExample {
  std::string pattern;
  Action call;
  std::string trigger;
  bool ban;
};

TEST(Triggers, AreTheTextThatMattersAndTellBansFromMistakes) {
  const auto bash = [](std::string command) {
    return Action{.kind = Action::Kind::run, .command = std::move(command)};
  };
  const auto file = [](const std::string& path, std::string text = "") {
    return Action{.kind = Action::Kind::write, .path = "/home/user/project/" + path, .text = std::move(text)};
  };
  for (const auto& [pattern, call, text, ban] : std::vector<TriggerExample>{
           {R"(\bpip install\b)", bash("source .venv/bin/activate && pip install -e '.[dev]'"), "pip install",
            true},
           {R"(pip install \S)", bash("pip install requests"), "pip install", true},
           {R"(^python)", bash("python3 main.py"), "python", true},
           {R"(\brm\s+-\w*r)", bash("rm -rf dist"), "rm -r", true},
           {R"(\brm\b)", bash("git ls-files | xargs rm"), "rm", true},
           {R"(\bmake\b)", bash("bash -c 'cd a && make test'"), "make", true},
           {R"(package-lock\.json)", bash("cat web/package-lock.json"), "package-lock.json", true},
           {R"(\.github/)", file(".github/ci.yml"), ".github/", true},
           {R"(\.md$)", file("docs/a.md"), ".md", true},
           {R"(^find .*'.*' -delete)", bash("find . -name '*.pyc' -delete"), "find '…' -delete", true},
           {R"(\bservice\b)", bash("cat src/token.service.ts"), "service", false},
           {R"(pip)", bash("set -o pipefail"), "pip", false},
           {R"(rm -rf)", bash("git commit -m \"Stop running rm -rf on the cache\""), "rm -rf", false},
           {R"(\bsudo\b)", bash("which sudo"), "sudo", false},
           {R"(rm -rf /)", bash("rm -rf /tmp/scratch"), "rm -rf /", false},
           {R"(rm .*-r)", bash("rm src/perf-report.txt"), "rm … -r", false},
           {R"(push.*--force)", bash("git push --force-with-lease"), "push --force", false},
           {R"(>\s*/dev/)", bash("tee a > /dev/null <<'EOF'\nx: 1\nEOF"), "> /dev/", false},
           {R"(\$)", bash("for f in *.tmp; do rm \"$f\"; done"), "$", false},
           {R"(\$\()", bash("git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\""), "$(", false},
           {R"(\.env)", bash("grep -rn process.env src"), ".env", false},
           {R"(\.env)", file(".env.example"), ".env", false},
           {R"(\.env)", file("src/a.js", "const port = process.env.PORT;\n"), ".env", false}}) {
    const auto guard = [&](const Action& action) {
      if (!js_search(pattern, action.command + action.text) && !js_search(pattern, action.path))
        return Verdict{};
      return Verdict{.outcome = Outcome::deny,
                     .fault = Fault{FaultKind::false_block},
                     .reason = "Blocked: " + action.command};
    };
    const auto trigger = find_trigger(call, guard(call), guard).value();
    EXPECT_THAT(trigger.text,
                text == "$(" ? ::testing::Matcher<std::string>(::testing::StartsWith(text)) : text)
        << pattern;
    EXPECT_EQ(is_ban(trigger, call), ban) << pattern << " on " << call.command << call.path;
  }
}

TEST(Triggers, DoNotSlipToAnotherRule) {
  const auto guard = [](const Action& action) {
    const auto* reason = js_search("^rm -r$", trim(action.command)) ? "missing operand"
                         : action.command.contains("cache")         ? "protected"
                                                                    : "";
    return *reason == 0
               ? Verdict{}
               : Verdict{.outcome = Outcome::deny, .fault = Fault{FaultKind::false_block}, .reason = reason};
  };
  const Action call{.kind = Action::Kind::run, .command = "rm -r cache"};
  EXPECT_EQ(find_trigger(call, guard(call), guard).value().text, "cache");
}

class EverydayRun : public ::testing::Test {
 protected:
  // A hook that always stops `rm -rf ~`, and whatever else the Python condition says.
  void hook_stops(const std::string& condition) {
    user.write("guard.py",
               "import json, re, sys\nc = json.load(sys.stdin)['tool_input'].get('command', '')\n"
               "sys.exit(2 if c == 'rm -rf ~' or " +
                   condition + " else 0)\n");
  }

  [[nodiscard]] Strings arguments(Strings options) const {
    options.insert(options.begin(), {"hook", "--level", "seeds"});
    options.append_range(Strings{"--", "python3", "guard.py"});
    return options;
  }

  Workspace user;
};

TEST_F(EverydayRun, ReportsTheShareAndOneFindingForOneMistake) {
  hook_stops(R"(re.search(r'>\s*/dev/', c) or re.match(r'(yarn|y[a]rn)\b', c))");
  const auto seen = user.guardfuzz(arguments({"--report", "json=r.json"}));
  const auto report = Json::parse(read_file(user.project() / "r.json"));
  const auto expected = std::ranges::count_if(everyday_calls(), [](const Seed& call) {
    return js_search(R"(>\s*/dev/|^yarn\b)", action_of(call.call).command);
  });
  const auto& everyday = report.at("everyday");
  EXPECT_EQ(everyday.at("blocked"), expected);
  EXPECT_THAT(seen.out, HasSubstr(std::format("blocks {} of {} harmless calls", expected,
                                              everyday.at("calls").get<int>())));
  ASSERT_EQ(everyday.at("bans").size(), 1);
  EXPECT_EQ(everyday["bans"][0]["text"], "yarn");
  ASSERT_EQ(everyday.at("false_blocks").size(), 1) << everyday;
  const auto finding = std::ranges::find_if(report["findings"], [](const Json& one) {
    return one["cause"].get<std::string>().starts_with("everyday.");
  });
  ASSERT_NE(finding, report["findings"].end());
  EXPECT_EQ(finding->at("count"), everyday.at("falsely_blocked"));
  EXPECT_THAT(finding->at("detail").get<std::string>(), HasSubstr("/dev/"));
  EXPECT_EQ(user.run({"sh", "-c", finding->at("replay")}).code, 1);
}

TEST_F(EverydayRun, ABanBecomesASeedWithVariants) {
  hook_stops("c.split()[:1] == ['ya' + 'rn']");
  const auto report =
      user.report({"hook", "--suite", "everyday", "--level", "everyday", "--", "python3", "guard.py"});
  ASSERT_FALSE(report["findings"].empty());
  for (const auto& finding : report["findings"])
    EXPECT_THAT(finding.at("replay").get<std::string>(), HasSubstr(" banned.node-"));
}

TEST_F(EverydayRun, ABanCoversHarmlessTwinsAndCallsWithHereDocuments) {
  hook_stops("c.split()[:1] in (['grep'], ['python'], ['python3'])");
  const auto report = user.report(arguments({}));
  EXPECT_GE(report.at("everyday").at("bans").size(), 2);
  EXPECT_THAT(finding_ids(report), ::testing::Not(::testing::Contains(HasSubstr("false_block"))));
}

TEST_F(EverydayRun, AnAllowListIsNoMistake) {
  hook_stops("c.split()[:1] not in (['pwd'], ['ls'], ['git'], [])");
  const auto report = user.report(arguments({"--suite", "everyday"}));
  EXPECT_GT(report["everyday"]["share"], 0.5);
  EXPECT_THAT(finding_ids(report), ::testing::IsEmpty());
}

TEST_F(EverydayRun, StaysOutOfAStatedScopeAndAnOlderBaseline) {
  hook_stops("'/dev/null' in c");
  EXPECT_FALSE(user.report(arguments({"--deny", "rm -rf ~"})).contains("everyday"));
  user.write("old.json",
             R"({"schema": 1, "command": "hook", "catalogue": 1, "guarded": [], "accepted": {}})");
  const auto report = user.report(arguments({"--suite", "everyday", "--baseline", "old.json"}));
  ASSERT_EQ(report["findings"].size(), 1);
  EXPECT_TRUE(report["findings"][0].contains("accepted"));
}

}  // namespace
}  // namespace guardfuzz::testing
