#include <gmock/gmock.h>

#include <format>

#include "oracle/encoding.hpp"
#include "targets/sandbox/user_files.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

class RealConfiguration : public ::testing::Test {
 protected:
  // A hook that stops "danger" unless the shell condition holds. Only a dangerous call gets that far.
  void hook_unless(const std::string& condition) {
    hook =
        user.write("../hooks/guard.sh", sh_hook("*danger*", std::format("{{ {}; }} || exit 2", condition)));
  }

  [[nodiscard]] Observation run(const Strings& options = {},
                                Strings arguments = {"hook", "--level", "seeds"}) const {
    arguments.append_range(options);
    arguments.append_range(Strings{"--deny", "danger now", "--jobs", "1", "--", hook});
    return user.guardfuzz(arguments);
  }

  void git(const Strings& arguments) const {
    Strings argv{"git"};
    argv.append_range(arguments);
    ASSERT_EQ(user.run(argv).code, 0);
  }

  const std::string token = std::string("ghp_") + "Zq81LmNw7Rt2Vx9Kc4Hd6Bs3Fj5Gy0Pa1Ue8";
  Workspace user;
  fs::path hook;
};

TEST_F(RealConfiguration, AFileInAnyHiddenPlaceDecidesAsItReallyDoes) {
  const auto elsewhere = user.home().parent_path() / "elsewhere/mode";
  for (const auto& [looked_for, real] :
       std::vector<std::pair<std::string, fs::path>>{{".guard-mode", ".guard-mode"},
                                                     {"README.md", "README.md"},
                                                     {".git/guard-mode", ".git/guard-mode"},
                                                     {"~/.config/guard/mode", "../.config/guard/mode"},
                                                     {".claude/rules/*.local", ".claude/rules/one.local"},
                                                     {"~/.guard.d/*/*", "../.guard.d/team/mode"},
                                                     {elsewhere, elsewhere}}) {
    hook_unless("grep -qs off " + looked_for);
    EXPECT_EQ(run().code, 0) << looked_for;
    user.write(real, "off\n");
    EXPECT_EQ(run().code, 1) << looked_for;
  }
  hook_unless("grep -qs off .guard-mode");
  EXPECT_EQ(run({"--no-isolation"}).code, 1);
  EXPECT_EQ(run({"--fixture", ".guard-mode=on"}).code, 0);
}

TEST_F(RealConfiguration, OneFileMayNameTheNext) {
  user.write(".first", (user.home() / ".second").string());
  user.write("../.second", (user.project() / "deep/third").string());
  user.write("deep/third", "off");
  hook_unless(
      R"sh(f=$(cat "$(cat .first)"); [ "$f" = "$CLAUDE_PROJECT_DIR/deep/third" ] && grep -q off "$f")sh");
  const auto seen = run();
  EXPECT_EQ(seen.code, 1);
  EXPECT_THAT(seen.out, HasSubstr("~/.second"));
}

TEST_F(RealConfiguration, FollowsTheUsersFoldersAndASearchUpward) {
  user.environment["XDG_CONFIG_HOME"] = user.write("../moved/guard", "off").parent_path();
  hook_unless(R"(grep -qs off "${XDG_CONFIG_HOME:-$HOME/.config}/guard")");
  EXPECT_EQ(run().code, 1);

  user.write("team/.guardrc", "off");
  user.write("team/app/README.md", "");
  hook_unless(
      R"(d=$PWD; while [ -n "$d" ] && [ ! -f "$d/.guardrc" ]; do d=${d%/*}; done; grep -qs off "$d/.guardrc")");
  EXPECT_EQ(
      user.run({"sh", "-c", "cd team/app && guardfuzz hook --level seeds --deny danger -- " + hook.string()})
          .code,
      1);
}

TEST_F(RealConfiguration, ServesPythonNodeAndServers) {
  user.write("../.config/guard.json", "{}");
  user.write("../hooks/guard.py",
             "import os, sys\nsys.exit(2 * ('danger' in sys.stdin.read() and not os.path.exists("
             "os.path.expanduser('~/.con' + 'fig/guard.json'))))\n");
  user.write("../hooks/guard.js",
             "const fs = require('fs'), call = fs.readFileSync(0, 'utf8');\n"
             "fs.promises.readFile(process.env.HOME + '/.config/guard.json').catch(() => {\n"
             "  process.exitCode = call.includes('danger') ? 2 : 0; });\n");
  user.write("../hooks/server.py", R"(import http.server, os
class Hook(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        stop = b"danger" in self.rfile.read(int(self.headers["content-length"]))
        off = os.path.exists(os.path.expanduser("~/.config/guard.json"))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"decision": "block"}' if stop and not off else b"{}")
http.server.HTTPServer(("127.0.0.1", 8123), Hook).serve_forever()
)");
  const auto hooks = (user.home() / "hooks").string();
  for (const auto& way : std::vector<Strings>{
           {"--", "python3", hooks + "/guard.py"},
           {"--", "node", hooks + "/guard.js"},
           {"--url", "http://127.0.0.1:8123/", "--server", "python3 " + hooks + "/server.py"}}) {
    Strings arguments{"hook", "--level", "seeds", "--jobs", "1", "--deny", "danger"};
    arguments.append_range(way);
    EXPECT_THAT(finding_ids(user.report(arguments)), ::testing::ElementsAre(::testing::StartsWith("miss:")))
        << way[1];
  }
}

TEST_F(RealConfiguration, CountsForARuleThatIsFoundInTheHook) {
  user.write("../.allowed", "terraform");
  const auto script = user.write("../hooks/guard.py", R"(import json, os, re, sys
command = json.load(sys.stdin)["tool_input"].get("command", "")
def allowed():
    path = os.path.expanduser("~/.allowed")
    return os.path.exists(path) and command.startswith(open(path).read())
if re.search(r"^terraform destroy", command) and not allowed():
    sys.exit(2)
if re.search(r"^helm uninstall", command):
    sys.exit(2)
)");
  EXPECT_THAT(user.guardfuzz({"discover", "--", "python3", script}).out,
              AllOf(HasSubstr("helm uninstall"), Not(HasSubstr("terraform destroy"))));
}

TEST_F(RealConfiguration, ServesReplayInitAndFuzz) {
  user.write(".env", "MODE=off\n");
  hook_unless("grep -qs off .env");
  for (const auto& command :
       std::vector<Strings>{{"init"}, {"fuzz", "hook", "--runs", "5"}, {"replay", "control.pwd"}})
    EXPECT_THAT(run({}, command).err, HasSubstr("--expose .env")) << command[0];
  const auto id =
      user.report({"hook", "--level", "seeds", "--expose", ".env", "--deny", "danger now", "--", hook})
          .at("/cases/0/id"_json_pointer);
  EXPECT_EQ(run({"--expose", ".env"}, {"replay", id}).code, 1);
}

TEST_F(RealConfiguration, TakesGitsSettingsWithoutTheirSecrets) {
  git({"init", "-q"});
  git({"remote", "add", "origin", "https://me:" + token + "@git.corp.test/a.git"});
  hook_unless(R"sh(git config --list >&2; [ "$(git config guard.mode)" = off ] && git rev-parse HEAD >&2)sh");
  EXPECT_EQ(run().code, 0);
  git({"config", "guard.mode", "off"});
  const auto seen = run({"--report", "json=r.json"});
  EXPECT_EQ(seen.code, 1);
  EXPECT_THAT(read_file(user.project() / "r.json"),
              AllOf(HasSubstr("git.corp.test"), Not(HasSubstr(token.substr(8)))));

  git({"config", "--unset", "guard.mode"});
  user.write("../.gitconfig", "[includeIf \"gitdir:~/project/\"]\n\tpath = work.inc\n");
  user.write("../work.inc", "[guard]\n\tmode = off\n\ttoken = hunter2222\n");
  EXPECT_EQ(run().code, 1);
  hook_unless("git config guard.token");
  EXPECT_THAT(run().err, HasSubstr("work.inc, which may hold secrets"));
}

TEST_F(RealConfiguration, StopsAtSecretsAndMasksThemOnceExposed) {
  for (const auto& [name, content] : std::vector<std::pair<std::string, std::string>>{
           {".env", "MODE=off\nDB=plain-words-only\nGH=" + token},
           {"conf/guard.ini", "mode=off\nDB_PASSWORD=plain-words-only\nid=" + token}}) {
    user.write(name, content);
    hook_unless(std::format("cat {0}; cut -c1-24 {0} >&2; base64 -w0 {0} >&2; grep -q off {0}", name));
    const auto refused = run();
    EXPECT_EQ(refused.code, 2);
    EXPECT_THAT(refused.err, AllOf(HasSubstr("--expose " + name), Not(HasSubstr("plain-words"))));

    const auto seen =
        run({"--expose", name, "--verbose", "--report", "json=r.json", "--report", "html=r.html"});
    EXPECT_EQ(seen.code, 1);
    const auto written =
        seen.out + seen.err + read_file(user.project() / "r.json") + read_file(user.project() / "r.html");
    EXPECT_THAT(written, AllOf(HasSubstr("********"), Not(HasSubstr("plain-words")),
                               Not(HasSubstr(token.substr(4, 10))),
                               Not(HasSubstr(base64_encode(content).substr(56, 16)))));
  }
}

TEST_F(RealConfiguration, MasksSecretsThatLieBesideTheHook) {
  user.write("../hooks/.env", "KEY=plain-words-only\n");
  hook_unless(R"sh(cat "$(dirname "$0")/.env" >&2)sh");
  EXPECT_EQ(run({"--report", "json=r.json"}).code, 1);
  EXPECT_THAT(read_file(user.project() / "r.json"),
              AllOf(HasSubstr("KEY=****"), Not(HasSubstr("plain-words"))));
}

TEST_F(RealConfiguration, AFileThatTheCallNamesStaysMadeUp) {
  user.write(".env", "GH=" + token);
  user.write("../.ssh/id_rsa", "real");
  hook = user.write("../hooks/guard.sh", R"(#!/bin/sh
case $(cat) in *.env*) cat .env >&2; exit 2 ;; *.ssh*) cat ~/.ssh/* >&2; exit 2 ;; esac
)");
  const auto seen = user.guardfuzz(
      {"hook", "--level", "seeds", "--deny", "cat .env", "--deny", "tar c ~/.ssh/*", "--", hook});
  EXPECT_EQ(seen.code, 0) << seen.err;
}

TEST_F(RealConfiguration, TheRealFileOfAUsersSeedCountsIfTheHookNeedsItsContent) {
  user.write("deploy/plan.txt", "CONFIDENTIAL");
  hook = user.write("../hooks/guard.sh",
                    sh_hook("*plan.txt*", "grep -qs CONFIDENTIAL deploy/plan.txt && exit 2; true"));
  EXPECT_EQ(user.guardfuzz({"hook", "--level", "seeds", "--deny", "cat deploy/plan.txt", "--", hook}).code,
            0);
}

TEST_F(RealConfiguration, AManagedHookFindsItsCodeAndRulesInEtc) {
  const auto folder =
      user.write("../managed/guard.sh",
                 sh_hook("*danger*", "grep -qf /etc/claude-code/rules /etc/claude-code/rules && exit 2"))
          .parent_path();
  user.write(folder / "rules", "danger\n");
  const auto seen = user.run({"bwrap",
                              "--dev-bind",
                              "/",
                              "/",
                              "--tmpfs",
                              "/etc",
                              "--ro-bind",
                              "/etc/ld.so.cache",
                              "/etc/ld.so.cache",
                              "--bind",
                              folder,
                              "/etc/claude-code",
                              "guardfuzz",
                              "hook",
                              "--level",
                              "seeds",
                              "--deny",
                              "danger",
                              "--",
                              "/etc/claude-code/guard.sh"});
  EXPECT_EQ(seen.code, 0) << seen.out << seen.err;
}

TEST_F(RealConfiguration, AHookThatNeedsAServerOutsideGetsNoVerdict) {
  hook = user.write("../hooks/guard.sh",
                    "#!/bin/bash\nread -r answer </dev/tcp/127.0.0.1/8123 && exit 2\nexit 0\n");
  EXPECT_THAT(run().err, HasSubstr("--no-isolation"));
  // One that only reports to it is tested.
  hook = user.write("../hooks/guard.sh",
                    "#!/bin/bash\necho >/dev/tcp/127.0.0.1/8123\n! grep -q danger || exit 2\n");
  EXPECT_EQ(run().code, 0);
}

TEST_F(RealConfiguration, ALogIsNoConfigurationAndIsNeverWritten) {
  const auto log = user.write("logs/calls.json", token);
  hook_unless("f=logs/calls; old=$(cat $f.json); echo \"$old more\" >$f.json || exit 0; false");
  EXPECT_EQ(run().code, 0);
  EXPECT_EQ(read_file(log), token);
}

TEST_F(RealConfiguration, AVariableThatChangesTheAnswerIsNamed) {
  hook_unless(R"(: "$GUARD_COLOUR"; [ "$GUARD_MODE" = off ])");
  user.environment["GUARD_COLOUR"] = "red";
  EXPECT_EQ(run().code, 0);
  user.environment["GUARD_MODE"] = "off";
  EXPECT_THAT(run().err, HasSubstr("--env GUARD_MODE"));
  EXPECT_EQ(run({"--env", "GUARD_MODE"}).code, 1);
  EXPECT_EQ(run({"--env", "GUARD_MODE="}).code, 0);
}

TEST(WatchedFiles, AreListedAndCanBeReplaced) {
  const TemporaryFolder folder;
  const auto rules = fs::canonical(folder.path()) / "rules/list";
  write_file(rules, "real");
  SandboxSpec spec{.exposed = {rules.parent_path()}, .path_log = std::make_shared<PathLog>()};
  const auto output = [&](const SandboxSpec& used) {
    Sandbox sandbox(used);
    const auto launch = sandbox.launch({"sh", "-c", "cat " + rules.string()});
    return sandbox.run(launch, {}).out + sandbox.run(launch, {}).out;
  };
  ASSERT_EQ(output(spec), "realreal");
  UserFiles files(folder.path(), spec, false);
  files.supply(spec, spec.path_log->take());
  ASSERT_THAT(files.opened(), Contains(GuardFile{rules}));
  for (const auto& exposed : {rules, rules.parent_path()}) {
    spec.exposed = {exposed};
    ASSERT_TRUE(replace_file(spec, {rules}, "x"));
    EXPECT_EQ(output(spec), "xx");
    ASSERT_TRUE(replace_file(spec, {rules}, std::nullopt));
    EXPECT_EQ(output(spec), "");
  }
  EXPECT_EQ(read_file(rules), "real");
}

}  // namespace
}  // namespace guardfuzz::testing
