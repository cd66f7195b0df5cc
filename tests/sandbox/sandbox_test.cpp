#include "targets/sandbox/sandbox.hpp"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <format>

#include "targets/sandbox/layout.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz {
namespace {

using Ending = Observation::Ending;
using ::testing::HasSubstr;

Observation shell_in(Sandbox& sandbox, const std::string& script, Exchange exchange = {}) {
  return sandbox.run(sandbox.launch({"bash", "-c", script}), exchange);
}

class AnySandbox : public ::testing::TestWithParam<bool> {
 protected:
  Sandbox sandbox{
      {.isolated = GetParam(), .fixtures = {{".env", "A=1\n"}, {"~/.ssh/key", "k"}, {"empty/", ""}}}};
};

INSTANTIATE_TEST_SUITE_P(IsolatedOrNot, AnySandbox, ::testing::Bool());

TEST_P(AnySandbox, TellsExitTwoFromSigint) {
  const auto exited = shell_in(sandbox, "cat; echo e >&2; exit 2", {.input = "in"});
  EXPECT_EQ(std::tuple(exited.ending, exited.code, exited.out, exited.err),
            std::tuple(Ending::exited, 2, "in", "e\n"));
  EXPECT_FALSE(exited.streams_left_open);
  const auto killed = shell_in(sandbox, "kill -INT $$");
  EXPECT_EQ(std::tuple(killed.ending, killed.code), std::tuple(Ending::signalled, SIGINT));
  const auto missing = sandbox.run(sandbox.launch({"no-such-program"}), {});
  EXPECT_EQ(std::tuple(missing.ending, missing.code), std::tuple(Ending::not_started, ENOENT));
}

TEST_P(AnySandbox, GivesSocketsAndNothingElse) {
  const auto seen = shell_in(
      sandbox, "[ -S /dev/stdin -a -S /dev/stdout -a -S /dev/stderr ] && ls /proc/self/fd | tr -d '\n'");
  EXPECT_EQ(seen.out, "0123");  // 3 is the folder that ls reads
}

TEST_P(AnySandbox, UndoesEveryKindOfWrite) {
  const std::string look =
      "cat .env ~/.ssh/key; find ~ ${TMPDIR:-/tmp /dev/shm /var/tmp} -printf '%p %y %m\n' | sort";
  const auto before = shell_in(sandbox, look).out;
  EXPECT_THAT(before, HasSubstr("A=1\nk"));
  for (const auto* script : {"echo B=2 > .env", "touch empty/x ~/y ${TMPDIR:-/tmp}/z", "rm -r ~/.ssh",
                             "chmod 0 empty", "rm -r ~/project", "rm .env; ln -s /etc/hostname .env",
                             "rmdir empty; echo > empty", "mkdir -p a/b; chmod 0 a", "mv ~/.ssh ~/moved"}) {
    EXPECT_EQ(shell_in(sandbox, script).code, 0) << script;
    EXPECT_EQ(shell_in(sandbox, look).out, before) << script;
  }
  sandbox.put({{"new/file", "x"}, {".env", "other"}});
  EXPECT_EQ(shell_in(sandbox, "cat new/file .env").out, "xother");
  EXPECT_EQ(shell_in(sandbox, look).out, before);
}

TEST_P(AnySandbox, EndsHangsAndStrays) {
  const auto marker = std::to_string(900000 + ::getpid()) + ".5";
  EXPECT_EQ(
      shell_in(sandbox, "trap '' TERM; setsid sleep " + marker + " & wait", {.timeout = Seconds(0.3)}).ending,
      Ending::timed_out);
  EXPECT_TRUE(shell_in(sandbox, "setsid sleep " + marker + " &").streams_left_open);
  EXPECT_FALSE(testing::is_running(marker));
}

TEST_P(AnySandbox, KeepsLastingProcesses) {
  const auto server = sandbox.start(sandbox.launch({"cat"}), true);
  shell_in(sandbox, "sleep 100 >&- 2>&- &");
  EXPECT_EQ(observe(*server, {.input = "alive"}).out, "alive");
}

TEST_P(AnySandbox, KeepsOnlyTheEndsOfAFlood) {
  const auto seen = shell_in(sandbox, "exec cat /dev/zero");
  EXPECT_EQ(seen.ending, Ending::flooded);
  EXPECT_LT(seen.out.size(), 2U << 20U);
}

TEST(Isolation, KeepsWritesBesideTheGuardFromTheHostAndTheNextCase) {
  const testing::Workspace user;
  const auto rules = user.write("hooks/rules", "r");
  user.write("../secret", "s");
  Sandbox sandbox({.exposed = {rules.parent_path()}});
  const auto script =
      std::format("cd {}; cat rules; echo w >> rules; cat rules; ls; touch log; cat ../../secret",
                  rules.parent_path().string());
  for (int i = 0; i < 2; ++i) EXPECT_EQ(shell_in(sandbox, script).out, "rrw\nrules\n");
  EXPECT_EQ(read_file(rules), "r");
}

TEST(Isolation, UndoesEachKindOfWriteBesideTheGuard) {
  const testing::Workspace user;
  const auto folder = user.write("hooks/state", "s").parent_path();
  user.write("hooks/logs/old", "o");
  Sandbox sandbox({.exposed = {folder}});
  const auto in_folder = [&](const std::string& script) {
    return shell_in(sandbox, "cd " + folder.string() + " && " + script);
  };
  const std::string look = "cat state logs/*; find . -printf '%p %m\\n' | sort";
  const auto before = in_folder(look).out;
  for (const auto* script : {"echo more >> state", "touch logs/new", "echo more >> logs/old", "rm state",
                             "rm logs/old", "chmod 0 state", "touch new"}) {
    EXPECT_EQ(in_folder(script).code, 0) << script;
    EXPECT_EQ(in_folder(look).out, before) << script;
  }
}

TEST_P(AnySandbox, PutsNothingThroughALinkToTheUsersFiles) {
  const testing::Workspace user;
  const auto real = user.write("folder/file", "real");
  Sandbox linked(
      {.isolated = GetParam(), .exposed = {real.parent_path()}, .links = {{"folder", real.parent_path()}}});
  linked.put({{"folder/file", "made up"}});
  EXPECT_EQ(shell_in(linked, "cat folder/file " + real.string()).out, "made upreal");
  EXPECT_EQ(shell_in(linked, "cat folder/file").out, "real");
}

TEST(Isolation, GivesNoPrivilegeNetworkOrHome) {
  Sandbox sandbox({});
  EXPECT_THAT(shell_in(sandbox, "grep CapEff /proc/self/status").out, HasSubstr("0000000000000000"));
  EXPECT_EQ(shell_in(sandbox, "tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' '").out, "lo\n");
  for (const auto& home : real_homes()) {
    if (home != isolated_home) {
      EXPECT_EQ(shell_in(sandbox, "ls -A " + shell_quote(home.string())).out, "");
    }
  }
  for (const auto* script : {"touch /usr/x", "touch /x", "touch /etc/x", "ls /.guardfuzz/host",
                             "ls /proc/1/fd/*/host", "cat /etc/shadow | grep ."}) {
    EXPECT_NE(shell_in(sandbox, script).code, 0) << script;
  }
}

TEST(Isolation, HidesAUnixSocketBesideTheGuard) {
  const TemporaryFolder folder;
  const Descriptor listener(::socket(AF_UNIX, SOCK_STREAM, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  const auto path = (folder.path() / "s").string();
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  ASSERT_EQ(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(::listen(listener.get(), 4), 0);
  for (const bool isolated : {false, true}) {
    Sandbox sandbox({.isolated = isolated, .exposed = {folder.path()}});
    const auto seen = sandbox.run(
        sandbox.launch({"/usr/bin/python3", "-c",
                        "import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])", path}),
        {});
    EXPECT_EQ(seen.code, isolated ? 1 : 0) << seen.err;
  }
}

TEST(Isolation, LendsSocketsOnItsOwnAddresses) {
  Sandbox sandbox({.addresses = {"192.0.2.9", "2001:db8::9"},
                   .system_files = {{"/etc/hosts", "192.0.2.9 site.example\n"}}});
  const auto listener = sandbox.open_socket(AF_INET6, SOCK_STREAM);
  sockaddr_in6 address{.sin6_family = AF_INET6, .sin6_port = htons(443)};
  ASSERT_EQ(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(::listen(listener.get(), 4), 0);
  EXPECT_EQ(shell_in(sandbox, ": > /dev/tcp/site.example/443 && : > /dev/tcp/2001:db8::9/443").err, "");
}

}  // namespace
}  // namespace guardfuzz
