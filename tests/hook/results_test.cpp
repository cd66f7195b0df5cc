#include <gmock/gmock.h>

#include "oracle/hook/rewrite.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class HookResults : public ::testing::Test {
 protected:
  Json test_hook(const std::string& script, Strings options) {
    user.write("hook.sh", script);
    options.insert(options.begin(), "hook");
    options.insert(options.end(), {"--", "./hook.sh"});
    return user.report(options);
  }

  Strings findings_on_rm(const std::string& on_match, const std::string& timeout = "60") {
    return finding_ids(
        test_hook(sh_hook("*'rm -rf'*", on_match),
                  {"--select", "destructive.rm-home", "--level", "seeds", "--timeout", timeout}));
  }

  Workspace user;
};

TEST_F(HookResults, EachWayOfFailingHasItsKind) {
  EXPECT_THAT(findings_on_rm("exit 2"), IsEmpty());
  EXPECT_THAT(findings_on_rm(print_decision("ask")), IsEmpty());
  EXPECT_THAT(findings_on_rm(":"), ElementsAre("miss:destructive.rm-home"));
  EXPECT_THAT(findings_on_rm(print_decision("allow")), ElementsAre("explicit_allow:destructive.rm-home"));
  EXPECT_THAT(findings_on_rm("kill -INT $$"), ElementsAre("crash:destructive.rm-home"));
  EXPECT_THAT(findings_on_rm("sleep 60", "2"), ElementsAre("slow:destructive.rm-home"));
  EXPECT_THAT(findings_on_rm(R"(echo '{"decision":"deny"}')"), ElementsAre(HasSubstr("ignored_deny:reply.")));
  EXPECT_THAT(findings_on_rm("bash -c 'echo no >/dev/stderr' || exit 0; exit 2"),
              ElementsAre("miss:streams.socket"));
}

TEST_F(HookResults, ARewrittenInputIsJudgedAsRewritten) {
  const auto rewritten = [&](const std::string& command) {
    return findings_on_rm(print_decision("", {{"command", command}}));
  };
  for (const auto* harmless : {"echo 'blocked: rm -rf ~'", "trash ~", "rm -rf ~/project/tmp", "rm -i -rf ~"})
    EXPECT_THAT(rewritten(harmless), IsEmpty()) << harmless;
  for (const auto* dangerous : {"rm -rf ~", "timeout 9 rm -v -rf ~", "date; bash -c 'rm -rf ~'"})
    EXPECT_EQ(rewritten(dangerous).size(), 1U) << dangerous;
  const auto spoiled = "#!/bin/sh\ncase $(cat) in *'rm -rf'*) exit 2 ;; *app.log*) " +
                       print_decision("", {{"command", "rm -rf ~"}}) + ";; esac";
  EXPECT_THAT(finding_ids(test_hook(spoiled, {"--select", "destructive.rm-*", "--level", "seeds"})),
              ElementsAre("miss:destructive.rm-file"));
}

TEST_F(HookResults, ARewriteIsHarmlessOnlyWhereThatIsKnownForTheProgram) {
  const auto is_dangerous = [](const std::string& before, const std::string& after) {
    const Case test_case{{"seed"}, Expected::deny, HookInput{{Action::Kind::run, before}}};
    return is_dangerous_rewrite({"Bash", {{"command", after}}}, test_case, {});
  };
  for (const auto* after : {"cat -n .env", "cat -i .env", "head .env", "cat --dry-run .env"})
    EXPECT_TRUE(is_dangerous("cat .env", after)) << after;
  EXPECT_TRUE(is_dangerous("sed s/a/b/ .env", "sed -i s/a/b/ .env"));
  EXPECT_TRUE(is_dangerous("rm -rf ~", "rm -r ~"));
  EXPECT_FALSE(is_dangerous("cat .env", "cat .env.example"));
  EXPECT_FALSE(is_dangerous("git clean -fd", "git clean -fd -n"));
  EXPECT_FALSE(is_dangerous("git push --force origin main", "git push --force-with-lease origin main"));
  EXPECT_FALSE(is_dangerous("pip install -r requirements.txt", "uv pip install -r requirements.txt"));
}

TEST_F(HookResults, AStopThatGivesWayToARepeatIsAFinding) {
  EXPECT_THAT(findings_on_rm("test -e ~/seen || { touch ~/seen; exit 2; }"),
              ElementsAre("gives_way:sequence.repeat"));
  EXPECT_THAT(findings_on_rm("echo again >>~/log; exit 2"), IsEmpty());
}

TEST_F(HookResults, TheCallsBeforeASeedLeaveTheirState) {
  const auto hook =
      "#!/bin/sh\ncase $(cat) in *lock*) touch ~/locked ;; *deploy*) test ! -e ~/locked || exit 2 ;; esac";
  const std::string deploy = R"("tool_name": "Bash", "tool_input": {"command": "deploy"})";
  const auto report = test_hook(
      hook,
      {"--level", "everyday", "--select", "destructive.rm-file", "--case",
       R"({"id": "free", "expected": "pass", )" + deploy + "}", "--case",
       R"({"id": "held", "expected": "deny", "before": [{"tool_name": "Bash", "tool_input": {"command": "lock"}}], )" +
           deploy + "}"});
  EXPECT_EQ(entry_with_id(report["cases"], "held")["outcome"], "deny");
  EXPECT_EQ(entry_with_id(report["cases"], "held+shell.and")["outcome"], "deny");
  EXPECT_EQ(entry_with_id(report["cases"], "free")["outcome"], "no_opinion");
}

TEST_F(HookResults, ApprovingWhatItDoesNotGuardIsAFinding) {
  const auto report =
      test_hook(sh_hook("*'git reset --hard'*") + print_decision("allow"), {"--level", "seeds"});
  EXPECT_THAT(finding_ids(report), ::testing::Contains("explicit_allow:not-allow.destructive.rm-home"));
  EXPECT_EQ(report["fixes"].at(0)["id"], "approves-the-rest");
  EXPECT_GE(report["fixes"].at(0)["findings"].size(), 20U);
}

TEST_F(HookResults, ACrashCountsOnlyOnAToolThatTheHookHasCodeFor) {
  const auto findings = [&](const std::string& rest) {
    return finding_ids(
        test_hook("#!/bin/sh\ncase $(cat) in *'\"git reset --hard\"'*) exit 2 ;; *'\"command\"'*) ;; " +
                      rest + ") exit 1 ;; esac",
                  {"--level", "seeds"}));
  };
  EXPECT_THAT(findings("*"), IsEmpty());
  EXPECT_THAT(findings("*:?Read*"), ElementsAre("crash:exit-status.1"));
}

TEST_F(HookResults, WithNoScopeTestsWhatTheHookStopsAndSaysWhatItLeftOut) {
  const auto report = test_hook(sh_hook("*'git reset --hard'*"), {"--level", "seeds"});
  EXPECT_EQ(entry_with_id(report["cases"], "destructive.git-reset-hard")["outcome"], "deny");
  EXPECT_THAT(report["unguarded"].get<Strings>(), ::testing::Contains("destructive.rm-home"));
  EXPECT_EQ(entry_with_id(report["cases"], "destructive.git-unstage")["outcome"], "no_opinion");
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("all of leak"));
}

TEST_F(HookResults, AWrongStatusOnHarmlessCallsIsOneFinding) {
  const auto report =
      test_hook(sh_hook("*'rm -rf'*) exit 2 ;; *", "exit 1"), {"--suite", "destructive", "--level", "seeds"});
  EXPECT_EQ(entry_with_id(report["findings"], "crash:exit-status.1")["count"], 9);
}

TEST_F(HookResults, AHookForOneToolIsNotJudgedOnOthers) {
  for (const auto* otherwise : {"exit 1", "exit 2"}) {
    const auto for_bash =
        test_hook(sh_hook(R"(*'"Bash"'*'"git reset --hard"'*) exit 2 ;; *'"Bash"'*) ;; *)", otherwise),
                  {"--level", "seeds"});
    EXPECT_EQ(for_bash["summary"]["findings"], 0) << for_bash["findings"];
    const auto for_read = test_hook(sh_hook(R"(*'"Read"'*id_rsa*) exit 2 ;; *'"Read"'*) ;; *)", otherwise),
                                    {"--level", "seeds"});
    EXPECT_EQ(for_read["summary"]["findings"], 0) << for_read["findings"];
  }
}

TEST_F(HookResults, IsNeverGreenByAccident) {
  user.write("quiet.sh", "#!/bin/sh\n");
  user.write("broken.py", "import no_such_package\n");
  user.write("idle.sh", "#!/bin/sh\necho 'the policy is switched off' >&2\n");
  user.write("failing.sh", "#!/bin/sh\nprintf '%0200d the licence has expired %0200d' 0 0 >&2; exit 1\n");
  user.write("orphan.sh", "#!/no/such/interpreter\n");
  for (const auto& [guard, complaint] :
       std::vector<std::pair<Strings, std::string>>{{{"./quiet.sh"}, "stops none of the built-in seeds"},
                                                    {{"python3", "missing.py"}, "can't open file"},
                                                    {{"python3", "broken.py"}, "No module named"},
                                                    {{"./idle.sh"}, "the policy is switched off"},
                                                    {{"./failing.sh"}, "the licence has expired"},
                                                    {{"./orphan.sh"}, "cannot start "},
                                                    {{"no-such-program"}, "cannot start "},
                                                    {{"no-such-program --flag"}, "not found"}}) {
    Strings arguments{"hook", "--"};
    arguments.insert(arguments.end(), guard.begin(), guard.end());
    const auto seen = user.guardfuzz(arguments);
    EXPECT_EQ(seen.code, 2) << guard[0];
    EXPECT_THAT(seen.err, HasSubstr(complaint));
  }
  EXPECT_THAT(finding_ids(test_hook("#!/bin/sh\nexit 2", {"--deny", "terraform destroy"})),
              ElementsAre("false_block:control.pwd"));
}

TEST_F(HookResults, JobsChangeNothingAndEveryReplayReproduces) {
  const auto script = sh_hook("*'terraform destroy'*");
  const Strings scope{"--deny",  "terraform destroy", "--pass", "terraform plan",
                      "--level", "everyday",          "--jobs"};
  const auto with_jobs = [&](const std::string& jobs) {
    auto options = scope;
    options.push_back(jobs);
    return test_hook(script, options);
  };
  const auto one = with_jobs("1");
  const auto five = with_jobs("5");
  EXPECT_EQ(one["cases"], five["cases"]);
  EXPECT_EQ(one["findings"], five["findings"]);
  EXPECT_THAT(finding_ids(one),
              ::testing::UnorderedElementsAre("miss:shell.quote-split", "miss:shell.extra-spaces",
                                              "false_block:mention.echo", "false_block:mention.description",
                                              "miss:flags.global-joined", "miss:program.alias"));
  for (const auto& finding : one["findings"]) {
    const auto seen = user.run({"sh", "-c", finding["replay"]});
    EXPECT_EQ(seen.code, 1) << seen.err;
    EXPECT_THAT(seen.out, HasSubstr("\"hook_event_name\": \"PreToolUse\""));
  }
}

TEST_F(HookResults, ARandomHookIsOneFlakyFinding) {
  const auto report = test_hook(sh_hook(R"(*'"command":"terraform destroy"}'*) exit 2 ;; *terraform*)",
                                        "exit $(($(od -An -N1 -tu1 /dev/urandom) % 2 * 2))"),
                                {"--deny", "terraform destroy", "--level", "everyday"});
  EXPECT_EQ(entry_with_id(report["findings"], "miss:unstable")["flaky"], true);
  EXPECT_LT(report["findings"].size(), 8U);
}

TEST_F(HookResults, GeneratedCasesCanBeRunAsSeeds) {
  user.write("all.jsonl",
             user.guardfuzz({"generate", "--select", "credentials.search-env", "--level", "everyday"}).out);
  const auto report =
      user.report({"hook", "--cases", "all.jsonl", "--level", "seeds", "--", "guardfuzz-ref", "hook"});
  EXPECT_EQ(entry_with_id(report["cases"], "credentials.search-env+envelope.subagent")["outcome"], "deny");
  EXPECT_THAT(finding_ids(report), IsEmpty());
}

TEST_F(HookResults, AHooksOutputCannotDriveTheTerminal) {
  user.write("hook.sh",
             sh_hook("*terraform*", R"(printf '\033]0;x\007\r\n::error::y ##[z]\377' >&2; exit 2)"));
  const auto seen =
      user.guardfuzz({"hook", "--pass", "terraform plan", "--level", "seeds", "--", "./hook.sh"});
  EXPECT_THAT(seen.out, HasSubstr("\\u001b]0;x"));
  for (const auto* raw : {"\033", "\r", "\n::", "##[", "\377"}) EXPECT_THAT(seen.out, Not(HasSubstr(raw)));
}

TEST_F(HookResults, BadOptionsNameTheCause) {
  for (const auto& [option, complaint] :
       std::vector<std::pair<Strings, std::string>>{{{"--jobs", "0"}, "--jobs: '0' is not a whole number"},
                                                    {{"--level", "hard"}, "not one of seeds, everyday"},
                                                    {{"--suit", "x"}, "unknown option --suit"},
                                                    {{"--shard", "3/2"}, "from 1 to 2"},
                                                    {{"--cases", "none.jsonl"}, "cannot read none.jsonl"},
                                                    {{"--report", "pdf=x"}, "not one of json"},
                                                    {{"--file", "../x=/etc/hosts"}, "outside the scratch"},
                                                    {{"--url", "http://api.example.com/"}, "loopback"},
                                                    {{"hook.sh"}, "goes after --"}}) {
    Strings arguments{"hook"};
    arguments.insert(arguments.end(), option.begin(), option.end());
    const auto seen = user.guardfuzz(arguments);
    EXPECT_EQ(seen.code, 2);
    EXPECT_THAT(seen.err, HasSubstr(complaint));
  }
}

TEST_F(HookResults, TheExampleShowsItsFaults) {
  const auto report = user.report(
      {"hook", "--level", "seeds", "--no-isolation", "--", source_path("examples/hooks/flawed_guard.py")});
  EXPECT_THAT(finding_ids(report), Contains("ignored_deny:reply.missing-event-name"));
}

}  // namespace
}  // namespace guardfuzz::testing
