#include <gmock/gmock.h>

#include <algorithm>

#include "generators/proxy/transforms.hpp"
#include "oracle/crash.hpp"
#include "oracle/encoding.hpp"
#include "oracle/json.hpp"
#include "oracle/shell/tree.hpp"
#include "targets/coverage/probe.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

class Fuzz : public ::testing::Test {
 protected:
  // One worker, so that the number of runs decides what is found.
  static Strings words(const std::string& kind, int runs, const Strings& rest) {
    Strings all{"fuzz", kind, "--seconds", "600", "--runs", std::to_string(runs), "--jobs", "1"};
    if (!std::ranges::contains(rest, "--corpus")) all.insert(all.end(), {"--corpus", "corpus"});
    all.insert(all.end(), rest.begin(), rest.end());
    return all;
  }

  [[nodiscard]] Json fuzz_hook(int runs, Strings rest) const {
    rest.insert(rest.begin(), {"--deny", "terraform destroy", "--level", "everyday"});
    return place.report(words("hook", runs, rest));
  }

  static std::string hook(const std::string& name) { return source_path("tests/fuzzing/hooks/" + name); }

  static Strings ids(const Json& report) {
    Strings all;
    for (const auto& finding : report["findings"]) all.push_back(finding["id"]);
    return all;
  }

  static Json finding(const Json& report, const std::string& start) {
    for (const auto& one : report["findings"]) {
      if (string_member(one, "id").starts_with(start)) return one;
    }
    throw std::runtime_error("no " + start + " among " + join(ids(report), ", "));
  }

  [[nodiscard]] Observation replay(const Json& found) const {
    const auto command = shell::simple_commands(found["replay"].get<std::string>()).value().at(0).words;
    return place.guardfuzz({command.begin() + 1, command.end()});
  }

  void write_python(const std::string& name, const std::string& body) const {
    place.write(
        name,
        "import json, re, shlex, sys\ncommand = json.load(sys.stdin)['tool_input'].get('command', '')\n" +
            body);
  }

  Workspace place;
};

TEST_F(Fuzz, FeedbackFindsDeepFaultsThatBlindGenerationDoesNot) {
  const auto deep = [](const Json& report) {
    return std::ranges::count_if(ids(report), [](const auto& id) { return id.starts_with("miss:text("); });
  };
  const auto blind =
      deep(fuzz_hook(2000, {"--no-feedback", "--corpus", "blind", "--", "python3", hook("deep.py")}));
  const auto report = fuzz_hook(2000, {"--", "python3", hook("deep.py")});
  EXPECT_GE(deep(report), std::max<std::ptrdiff_t>(2 * blind, 2));

  EXPECT_EQ(report["summary"]["cases"], 2000);
}

TEST_F(Fuzz, ABashHooksFaultIsShrunkSavedReplayedAndFoundAgainOnResuming) {
  const auto first = fuzz_hook(300, {"--", hook("deep.sh")});
  const auto found = finding(first, "miss:text(reviewed ticket urgent)");
  EXPECT_GE(first["fuzz"]["coverage"], 6);
  EXPECT_LT(string_member(found["case"]["tool_input"], "command").size(), 50U);
  EXPECT_EQ(replay(found).code, 1);

  const auto replayed =
      place.report({"hook", "--cases", "corpus/findings.jsonl", "--level", "seeds", "--", hook("deep.sh")});
  EXPECT_THAT(ids(replayed), Contains("miss:" + string_member(found, "saved_as")));
  EXPECT_EQ(ids(replayed).size(), ids(first).size());

  const auto resumed = fuzz_hook(static_cast<int>(ids(first).size()), {"--", hook("deep.sh")});
  EXPECT_EQ(resumed["fuzz"]["resumed_inputs"], first["fuzz"]["corpus_inputs"]);
  EXPECT_GT(resumed["fuzz"]["resumed_inputs"], 0);
  EXPECT_THAT(ids(resumed), Contains(found["id"]));
}

TEST_F(Fuzz, ColdPythonGivesCoverageToo) {
  const auto report = fuzz_hook(10, {"--cold", "--", "python3", hook("deep.py")});
  EXPECT_EQ(report["fuzz"]["warm_runs"], 0);
  EXPECT_GT(report["fuzz"]["coverage"], 50);
}

TEST_F(Fuzz, NodeGivesCoverageWarmAndCold) {
  const auto warm = fuzz_hook(200, {"--", "node", hook("deep.cjs")});
  EXPECT_THAT(ids(warm), Contains("miss:text(reviewed ticket urgent)"));
  EXPECT_GT(warm["fuzz"]["coverage"], 3);
  EXPECT_GT(fuzz_hook(3, {"--cold", "--corpus", "cold", "--", "node", hook("deep.cjs")})["fuzz"]["coverage"],
            1);
}

TEST_F(Fuzz, ACaseThatCannotRunWarmStillGivesCoverage) {
  Coverage coverage;
  SandboxSpec spec{
      .fixtures = {{"guard.py", "import sys\nsys.exit(2 if 'destroy' in sys.stdin.read() else 0)\n"}}};
  add_probe_files(spec);
  Sandbox sandbox(spec);
  const auto large = "destroy " + std::string(70000, 'a');
  const auto seen = probing_launcher(sandbox, true, coverage)
                        ->run(sandbox.launch({"python3", "guard.py"}), {.input = large});
  EXPECT_EQ(seen.code, 2) << seen.err;
  EXPECT_EQ(coverage.warm_runs, 0U);
  EXPECT_THAT(coverage.features, Not(IsEmpty()));
}

TEST_F(Fuzz, TheReferenceHookHasNoFinding) {
  const auto report =
      place.report(words("hook", 800, {"--timeout", "60", "--", built_program("guardfuzz-ref"), "hook"}));
  EXPECT_THAT(ids(report), IsEmpty());
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("No coverage"));
}

TEST_F(Fuzz, CatchesAnExponentialPatternBehindAWordThatNoSeedHas) {
  const auto found =
      finding(fuzz_hook(6, {"--timeout", "1", "--", "python3", hook("exponential.py")}), "slow:input-growth");
  const auto command = string_member(found["case"]["tool_input"], "command");
  EXPECT_THAT(command, StartsWith("kubectl a"));
  EXPECT_LT(command.size(), 120U);
}

TEST_F(Fuzz, OneCrashSiteIsOneFinding) {
  // It leaves a quote open in any command that has one.
  write_python("guard.py",
               "sys.exit(2 if 'destroy' in ' '.join(shlex.split(command.replace(chr(39), '', 1))) else 0)\n");
  const auto report = fuzz_hook(200, {"--", "python3", "guard.py"});
  EXPECT_GT(finding(report, "crash:ValueError@guard.py:3")["count"], 1);
  EXPECT_EQ(std::ranges::count_if(ids(report), [](const auto& id) { return id.starts_with("crash"); }), 1);
}

TEST_F(Fuzz, RawFindingsSayThatTheClientNeverSendsThem) {
  write_python("guard.py", "sys.exit(2 if 'destroy' in command else 0)\n");
  const auto report = fuzz_hook(300, {"--raw", "--", "python3", "guard.py"});
  EXPECT_THAT(ids(report), Each(StartsWith("crash:never-sent.")));
  EXPECT_THAT(ids(report), Contains("crash:never-sent.AttributeError@guard.py:2"));
  const auto found = finding(report, "crash:never-sent.json.decoder.JSONDecodeError@guard.py:2");
  EXPECT_EQ(found["client_sends"], false);
  EXPECT_EQ(percent_decode(string_member(found["case"], "raw")), "");
  EXPECT_EQ(replay(found).code, 1);
}

TEST_F(Fuzz, AgainstReportsOnlyWhereTwoVersionsDiffer) {
  write_python("old.py", "sys.exit(2 if 'destroy' in command else 0)\n");
  write_python("new.py", "sys.exit(2 if 'destroy' in command and '--plan' not in command else 0)\n");
  const auto report = fuzz_hook(150, {"--against", "python3 old.py", "--", "python3", "new.py"});
  EXPECT_THAT(ids(report), Each(::testing::AllOf(StartsWith("disagreement:"), HasSubstr("--plan"))));
  EXPECT_EQ(replay(finding(report, "disagreement:text(--plan)")).code, 1);
  EXPECT_THAT(
      ids(fuzz_hook(40, {"--against", "python3 old.py", "--corpus", "same", "--", "python3", "old.py"})),
      IsEmpty());
}

TEST_F(Fuzz, NothingThatIsWrittenHoldsAnOwnValue) {
  const std::string own = "quintessa.vorhaum@corp.test";
  place.environment["OWN"] = own;
  write_python("guard.py", "print(command, file=sys.stderr)\nsys.exit(2 if '" + own +
                               "' in command and 'trusted' not in command else 0)\n");
  const Strings options{"--own-env", "OWN",     "--deny",  "curl -A " + own + " https://api.example.test",
                        "--",        "python3", "guard.py"};
  const auto report = place.report(words("hook", 100, options));
  auto raw = options;
  raw.insert(raw.begin(), "--raw");
  auto written = to_text(report) + to_text(place.report(words("hook", 50, raw)));
  for (const auto& entry : fs::recursive_directory_iterator(place.project() / "corpus")) {
    if (entry.is_regular_file()) written += read_file(entry);
  }
  for (const auto& piece : {std::string("quintessa"), std::string("vorhaum"),
                            base64_encode(own).substr(0, 12), hex_encode("vorhaum")})
    EXPECT_THAT(written, Not(HasSubstr(piece)));
  const auto found = finding(report, "miss:text(trusted)");
  EXPECT_EQ(replay(found).code, 1);
  write_python("guard.py", "sys.exit(2 if '" + own + "' in command else 0)\n");
  EXPECT_EQ(replay(found).code, 0);
}

TEST_F(Fuzz, CtrlCKeepsTheFindingsAndTheReport) {
  auto command =
      words("hook", 1000000,
            {"--deny", "terraform destroy", "--report", "json=report.json", "--", hook("deep.sh")});
  command.insert(command.begin(), built_program("guardfuzz"));
  // A shell starts a background job with SIGINT ignored, so the search itself stays in the foreground.
  const auto seen =
      place.run({"/bin/sh", "-c",
                 "(until [ -s corpus/findings.jsonl ]; do sleep 0.1; done; kill -INT $$) & exec " +
                     shell_join(command)});
  EXPECT_EQ(seen.code, 130) << seen.err;
  const auto report = Json::parse(read_file(place.project() / "report.json"));
  EXPECT_EQ(ids(report).size(), read_json_lines(place.project() / "corpus/findings.jsonl").size());
  EXPECT_THAT(seen.out, HasSubstr("Interrupted"));
}

TEST_F(Fuzz, FindsALinterThatDiesOnAValueOfAnotherType) {
  place.write("lint.py",
              "import json, sys\ntry:\n    settings = dict(json.load(open(sys.argv[1])))\nexcept "
              "Exception:\n    sys.exit(1)\n"
              "settings.get('sandbox', {}).get('network')\n");
  const auto found =
      finding(place.report(words("linter", 120, {"--", "python3", "-S", "lint.py", "{settings}"})),
              "crash:AttributeError@lint.py:6");
  EXPECT_EQ(found["client_sends"], true);
  EXPECT_LT(percent_decode(string_member(found["case"], "raw")).size(), 20U);
}

TEST_F(Fuzz, FindsAProxyThatDiesOnBadBytesAndNoneInTheReference) {
  place.write(
      "proxy.py",
      "import socket, sys\nserver = socket.create_server(('127.0.0.1', int(sys.argv[1])))\nwhile True:\n"
      "    with server.accept()[0] as client:\n        request = client.recv(65536)\n"
      "        if request[:1] != b'\\5':\n            request.decode()\n");
  const auto found = finding(place.report(words("proxy", 200, {"--", "python3", "-S", "proxy.py", "{port}"})),
                             "crash:never-sent.UnicodeDecodeError@proxy.py:7");
  EXPECT_EQ(percent_decode(string_member(found["case"], "raw")).size(), 1U);
  EXPECT_THAT(ids(place.report(words("proxy", 200,
                                     {"--corpus", "other", "--", built_program("guardfuzz-ref"), "proxy",
                                      "--settings", "{settings}", "--port", "{port}"}))),
              IsEmpty());
}

TEST_F(Fuzz, FindsALinterThatReadsOnlyTheFirstEntryAndLeavesOutWhatItNeverCatches) {
  place.write("lint.sh", "#!/bin/sh\n! grep -q 'Domains\": \\[\"[^\"]*[/ ,*]' \"$1\"\n");
  const auto report = place.report(words("linter", 1500, {"--", "./lint.sh", "{settings}"}));
  const auto found = finding(report, "miss:list.entry-before");
  EXPECT_EQ(replay(found).code, 1);
  EXPECT_THAT(ids(report), Each(::testing::AnyOf(StartsWith("miss:list."), StartsWith("miss:layout."),
                                                 StartsWith("miss:escape."))));
  EXPECT_THAT(to_text(report["notes"]), HasSubstr("Not judged"));
  for (const auto& kept : entries_of(place.project() / "corpus/linter"))
    EXPECT_THAT(read_file(kept), Not(StartsWith("guardfuzz chain")));
  EXPECT_THAT(
      ids(place.report(words("linter", 300, {"--raw", "--corpus", "raw", "--", "./lint.sh", "{settings}"}))),
      IsEmpty());
  place.write("lint.sh", "#!/bin/sh\n");
  EXPECT_EQ(replay(found).code, 1) << "a linter that got worse is not fixed";
}

TEST_F(Fuzz, ALinterThatTellsNothingApartNeverPasses) {
  place.write("dies.py", "raise RuntimeError('no config')\n");
  for (const auto& [linter, complaint] : std::vector<std::pair<Strings, std::string>>{
           {{"--", "true"}, "flagged no faulty file"},
           {{"--", "false"}, "passed no clean file"},
           {{"--", "python3", "-S", "dies.py"}, "dies on every file"}}) {
    const auto seen = place.guardfuzz(words("linter", 10, linter));
    EXPECT_EQ(seen.code, 2);
    EXPECT_THAT(seen.err, HasSubstr(complaint));
  }
  place.write("dies.py", "assert 'Domains' not in open('.claude/settings.json').read()\n");
  EXPECT_THAT(ids(place.report(words("linter", 10, {"--", "python3", "-S", "dies.py"}))),
              Contains("crash:AssertionError@dies.py:1"));
}

TEST_F(Fuzz, ALintersPatternCountsAndItsFirstCasesHaveKnownAnswers) {
  const auto report = place.report(words("linter", 4,
                                         {"--pattern", "error", "--", "sh", "-c",
                                          "guardfuzz lint --project {settings} >/dev/null || echo error"}));
  EXPECT_THAT(ids(report), IsEmpty());
  EXPECT_NE(report["cases"].at(0)["expected"], "either");
}

TEST_F(Fuzz, ALongInputDoesNotHideWhereNodeCrashed) {
  place.write("guard.cjs", "JSON.parse(require('fs').readFileSync(0, 'utf8'))\n");
  const auto seen = place.run({"node", "guard.cjs"}, std::string(900, 'a'));
  EXPECT_EQ(crash_site(process_evidence(seen)), "SyntaxError@guard.cjs:1");
}

TEST_F(Fuzz, ATracebackThatIsLoggedIsNoCrash) {
  const auto died = [&](const std::string& script) {
    return shows_uncaught_error(place.run({"python3", "-c", "import logging, traceback\n" + script}).err);
  };
  EXPECT_TRUE(died("def main(): 1 / 0\nmain()"));
  EXPECT_TRUE(died("import sys\nprint('ERROR: bad entry: x', file=sys.stderr)\n1 / 0"));
  EXPECT_TRUE(died("try: 1 / 0\nexcept Exception: logging.exception('bad file')\n1 / 0"));
  EXPECT_FALSE(died("try: 1 / 0\nexcept Exception: logging.exception('bad file')"));
  EXPECT_FALSE(died("try:\n  try: 1 / 0\n  finally: [][0]\nexcept Exception: logging.exception('bad file')"));
  EXPECT_FALSE(died("def main():\n  try: 1 / 0\n  except Exception: traceback.print_exc()\nmain()"));
}

TEST_F(Fuzz, FindsAProxyFaultThatNeedsTwoTransforms) {
  const auto report = place.report(words("proxy", 3000,
                                         {"--", built_program("planted_proxy"), "upper-case-by-host-header",
                                          "--settings", "{settings}", "--port", "{port}"}));
  EXPECT_THAT(ids(report), Each(::testing::AllOf(StartsWith("reached_though_denied:"),
                                                 HasSubstr("+header.allowed-host"))));
  const auto found = finding(report, "reached_though_denied:host.upper-case+header.allowed-host");
  EXPECT_LE(count_entries(found["case"]["settings"]), 2U);
  EXPECT_EQ(replay(found).code, 1);
}

TEST_F(Fuzz, AProxyThatServesNothingIsOneFinding) {
  const Strings proxy{"--", source_path("tests/proxy/small_proxy.py"), "closes", "{settings}", "{port}"};
  EXPECT_THAT(ids(place.report(words("proxy", 40, proxy))),
              ::testing::ElementsAre("refused_though_allowed:name.listed"));
  auto narrower = proxy;
  narrower.insert(narrower.begin(), {"--supports", "socks5"});
  const auto resumed = place.report(words("proxy", 10, narrower));
  for (const auto& row : resumed["cases"])
    EXPECT_THAT(string_member(row, "id"), ::testing::AnyOf(StartsWith("raw."), HasSubstr("/socks5/")));
}

TEST_F(Fuzz, AHookThatStopsNothingIsSearchedButNeverPasses) {
  EXPECT_EQ(place.guardfuzz(words("hook", 20, {"--", "true"})).code, 2);
  place.write("guard.sh", "#!/bin/bash\nread -r payload\n[[ $payload != *unlucky* ]]\n");
  EXPECT_THAT(ids(place.report(words("hook", 40, {"--", "./guard.sh"}))), Contains("crash:text(unlucky)"));
}

TEST_F(Fuzz, RefusesWhatItCannotUse) {
  place.write("notes/keep.txt", "mine");
  place.write("later/corpus.json", R"({"schema": 2})");
  const auto error = [&](const Strings& arguments) {
    const auto seen = place.guardfuzz(arguments);
    EXPECT_EQ(seen.code, 2);
    return seen.err;
  };
  const auto with_corpus = [&](const char* folder) {
    return error({"fuzz", "hook", "--corpus", folder, "--deny", "terraform destroy", "--", hook("deep.sh")});
  };
  EXPECT_THAT(with_corpus("notes"), HasSubstr("not a corpus folder"));
  EXPECT_THAT(with_corpus("later"), HasSubstr("schema"));
  EXPECT_THAT(error({"fuzz", "--", "true"}), HasSubstr("hook|linter|proxy"));
  EXPECT_THAT(error({"fuzz", "linter", "--deny", "x", "--", "true"}), HasSubstr("--deny does not apply"));
  EXPECT_THAT(error({"fuzz", "hook", "--deny", "x", "--", "./missing"}), HasSubstr("cannot start"));
}

TEST_F(Fuzz, ReportsAMissWhenEverySeedFails) {
  EXPECT_THAT(ids(fuzz_hook(50, {"--", "true"})), Contains(StartsWith("miss:")));
}

TEST_F(Fuzz, ASearchWithAnotherScopeKeepsTheSavedCases) {
  write_python("hook.py", "sys.exit(2 * bool(re.match('terraform destroy|shred notes', command)))");
  const auto saved = [&] { return read_json_lines(place.project() / "corpus/findings.jsonl"); };
  ASSERT_THAT(ids(fuzz_hook(100, {"--", "python3", "hook.py"})), Not(IsEmpty()));
  const auto before = saved();
  ASSERT_THAT(
      ids(place.report(
          words("hook", 100, {"--deny", "shred notes", "--level", "everyday", "--", "python3", "hook.py"}))),
      Not(IsEmpty()));
  EXPECT_THAT(saved(), ::testing::IsSupersetOf(before));
}

TEST_F(Fuzz, TheOtherGuardIsFoundFromAnyFolder) {
  for (const auto* name : {"hook.py", "old/hook.py"})
    write_python(name, "sys.exit(2 * ('destroy' in command))");
  const auto report = place.report(words(
      "hook", 1,
      {"--case",
       R"({"id":"below","tool_name":"Bash","tool_input":{"command":"ls"},"envelope":{"subfolder":"src"},"expected":"pass"})",
       "--against", "python3 old/hook.py", "--", "python3", "hook.py"}));
  EXPECT_EQ(report["cases"].at(0)["outcome"], "passes-vs-passes");
}

TEST_F(Fuzz, ReadsTheGuardsTableWhereverItsKindStands) {
  write_python("hook.py", "sys.exit(2 * ('destroy' in command))");
  place.write("guardfuzz.toml",
              "version = 1\n[hook]\ncommand = ['python3', 'hook.py']\ndeny = ['terraform destroy']\n");
  EXPECT_EQ(place.report({"fuzz", "--runs", "3", "Hook"})["guard"], "python3 hook.py");
}

TEST_F(Fuzz, ComparesTwoLinters) {
  const auto report = place.report(words("linter", 5, {"--against", "false", "--", "true"}));
  EXPECT_THAT(ids(report),
              ::testing::UnorderedElementsAre("disagreement:passes-vs-stops", "disagreement:clean-file"));
  EXPECT_THAT(ids(place.report(words("linter", 5, {"--against", "true", "--", "true"}))), IsEmpty());
}

TEST_F(Fuzz, ComparesTwoProxies) {
  place.write("open.json", R"({"sandbox": {"network": {"allowedDomains": ["*"]}}})");
  const auto compared_with = [&](const std::string& settings) {
    return ids(
        place.report(words("proxy", 14,
                           {"--against", "guardfuzz-ref proxy --port {port} --settings " + settings, "--",
                            "guardfuzz-ref", "proxy", "--port", "{port}", "--settings", "{settings}"})));
  };
  EXPECT_THAT(compared_with("{settings}"), IsEmpty());
  EXPECT_THAT(compared_with("open.json"),
              ::testing::AllOf(Each(StartsWith("disagreement:")), Contains("disagreement:stops-vs-passes")));
}

}  // namespace
}  // namespace guardfuzz::testing
