#include "tests/warm/both_ways.hpp"

namespace guardfuzz::testing {
namespace {

TEST(OddHooks, Python) { compare_odd_hooks("/usr/bin/python3", {".py"}); }
TEST(OddHooks, CommonJs) { compare_odd_hooks(node_program(), {".cjs"}); }
TEST(OddHooks, EsModules) { compare_odd_hooks(node_program(), {".mjs", ".js"}); }
TEST(OddHooks, TypeScript) { compare_odd_hooks(node_program(), {".ts", ".mts", ".cts"}); }

class LaunchLines : public ::testing::Test {
 protected:
  std::size_t warm_rounds(const std::string& line) {
    auto launch = sandbox.launch({"/bin/sh", "-c", line});
    launch.environment["PATH"] = node_program().parent_path().string() + ":/usr/bin:/bin";
    return compare_both_ways(sandbox, launch, 2);
  }

  Sandbox sandbox{
      {.fixtures =
           {
               {"a b/hook.py",
                "#!/usr/bin/env python3\nimport os, sys\n"
                "print(sys.prefix, sys.path, sys.argv, os.getenv('MODE'), sys.stdin.read())\nsys.exit(2)"},
               {"hook", "#!/usr/bin/env node\nconsole.log(process.argv, process.env.PYTHONPATH)"},
               {"module/package.json", R"({"type": "module"})"},
               {"module/hook.js", "console.log(import.meta.url)"},
               {"tool/__main__.py", "import sys\nprint(sys.argv, __package__)"},
               {"venv/pyvenv.cfg", "home = /usr/bin\n"},
               {"manager", "#!/bin/bash\nexport MODE=managed\nexec python3 \"$@\""},
               {"reader", "#!/bin/bash\nread -r first\nexec python3 \"$@\""},
               {"talker", "#!/bin/bash\necho hello\nexec python3 \"$@\""},
               {"warner", "#!/bin/bash\necho warning >&2\nexec python3 \"$@\""},
               {"asks-python",
                "#!/bin/sh\npython3 -c 'import json' || exec python3 -m tool\nexec python3 \"$@\""},
               {"asks-node", "#!/bin/sh\nnode -e 0 || exec python3 -m tool\nexec ./hook"},
               {"venv/bin/activate", "export MODE=active PATH=$HOME/project/venv/bin:$PATH"},
               {"trap.sh", "trap 'exit 0' EXIT"},
               {"waiter", "#!/bin/bash\npython3 \"$@\"\nexit 0"},
           },
       .links = {{"venv/bin/python", "/usr/bin/python3"}}}};
};

TEST_F(LaunchLines, ThatLeadStraightToAnInterpreterRunWarm) {
  for (const auto* line :
       {R"("$HOME"/project/'a b'/hook.py --strict)", "python3 -u 'a b/hook.py'\n",
        "MODE=1 python3 a*/hook.py", "cd 'a b' && python3 hook.py", "venv/bin/python a*/hook.py",
        "./manager a*/hook.py", "python3 -m tool", "PYTHONPATH=$PYTHONPATH python3 -m tool", "./hook one",
        "node --no-warnings --enable-source-maps module/hook.js", "./asks-python a*/hook.py", "./asks-node",
        "./warner a*/hook.py", "timeout 60 python3 a*/hook.py", "timeout -s KILL 60 timeout 50 ./hook",
        R"(PYTHONPATH="$HOME/project/a b" python3 -m hook PYTHONPATH=x)", "env PYTHONPATH=lib ./hook",
        "cd . && . venv/bin/activate && export PYTHONPATH=lib && python a*/hook.py"}) {
    EXPECT_EQ(warm_rounds(line), 2U) << line;
  }
}

TEST_F(LaunchLines, ThatDoMoreRunCold) {
  for (const auto* line : {"python3 a*/hook.py || true",
                           "cat | python3 a*/hook.py",
                           "python3 a*/hook.py >&2",
                           "python3 a*/hook.py </dev/null",
                           "./hook 2>/dev/null",
                           "./reader a*/hook.py",
                           "./talker a*/hook.py",
                           "./waiter a*/hook.py",
                           "timeout 60 ./waiter a*/hook.py",
                           "python3 -I a*/hook.py",
                           "python3 -c 'print(1)'",
                           "node -p 1",
                           "node --frozen-intrinsics hook 2>&-",
                           "NODE_OPTIONS=--no-warnings ./hook",
                           "cat",
                           "missing",
                           "mkdir logs && python3 a*/hook.py",
                           "cd . &&",
                           "PYTHONPATH='' python3 a*/hook.py",
                           ". ./trap.sh && python3 a*/hook.py"}) {
    EXPECT_EQ(warm_rounds(line), 0U) << line;
  }
}

TEST(WarmLauncher, AHangCostsOnlyItsOwnCase) {
  Sandbox sandbox({.fixtures = {{"hook.py", "import sys\nwhile sys.stdin.read(1) == '':\n  pass"},
                                {"hook.cjs", "if (!require('fs').readFileSync(0).length) for (;;);"}}});
  for (const auto& argv : {Strings{"/usr/bin/python3", "hook.py"}, Strings{node_program(), "hook.cjs"}}) {
    WarmLauncher launcher(sandbox);
    const auto launch = sandbox.launch(argv);
    EXPECT_EQ(launcher.run(launch, {"x"}).ending, Observation::Ending::exited);
    EXPECT_EQ(launcher.run(launch, {"", Seconds(0.3)}).ending, Observation::Ending::timed_out);
    EXPECT_EQ(launcher.run(launch, {"x"}).ending, Observation::Ending::exited);
    EXPECT_EQ(launcher.warm_runs(), 2U);
  }
}

TEST(WarmLauncher, TheLimitOfATimeoutWrapperStillHolds) {
  Sandbox sandbox({.fixtures = {{"hook.py", "import sys, time\ntime.sleep(int(sys.stdin.read()))"}}});
  WarmLauncher launcher(sandbox);
  const auto launch = sandbox.launch({"timeout", "1", "/usr/bin/python3", "hook.py"});
  EXPECT_EQ(launcher.run(launch, {"5", Seconds(100)}).code, 124);
}

TEST(WarmLauncher, OnlyACaseThatLeavesATraceCostsANewFork) {
  Sandbox sandbox(
      {.fixtures = {{"hook.py", "import os, sys\nif sys.stdin.read(): os.chdir('/')\nprint(os.getpid())"}}});
  WarmLauncher launcher(sandbox);
  const auto process_for = [&](std::string_view input) {
    return launcher.run(sandbox.launch({"/usr/bin/python3", "hook.py"}), {input}).out;
  };
  for (std::size_t round = 0; round < rounds; ++round) process_for("");
  const auto first = process_for("");
  EXPECT_EQ(process_for("leave a trace"), first);
  EXPECT_NE(process_for(""), first);
}

TEST(WarmLauncher, DoesNotWaitForTheChildOfAnotherKindOfHook) {
  Sandbox sandbox({});
  // Waiting would outlast the test's own time limit.
  const auto seen = WarmLauncher(sandbox).run(
      sandbox.launch({"/bin/sh", "-c", "setsid sleep 9999 >/dev/null 2>&1 & exit 2"}), {"x", Seconds(9999)});
  EXPECT_EQ(seen.code, 2);
}

TEST(WarmLauncher, PluginsSeeEachCase) {
  Sandbox sandbox({.fixtures = {{"hook.py", "print('old')"}, {"hook.cjs", "console.log('old')"}}});
  WarmLauncher launcher(
      sandbox, {.python =

                    "def begin(): global seen; seen = b'seen'\ndef end(): return seen\n",
                .node = "let seen;"
                        "exports.begin = () => (seen = 'seen'); exports.end = () => Buffer.from(seen);"});
  for (const auto& argv : {Strings{"/usr/bin/python3", "hook.py"}, Strings{node_program(), "hook.cjs"}}) {
    for (const bool cold : {false, true}) {
      launcher.set_cold(cold);
      EXPECT_EQ(launcher.run(sandbox.launch(argv), {"x"}).out, "old\n");
      EXPECT_EQ(launcher.feedback(), cold ? "" : "seen");
    }
  }
}

}  // namespace
}  // namespace guardfuzz::testing
