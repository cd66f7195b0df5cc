#include <gmock/gmock.h>

#include "tests/permissions/world.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class ExplainCall : public ::testing::Test {
 protected:
  Json ask(const std::string& settings, Strings words) {
    space_.write("user.json", settings);
    words.insert(words.begin(), {"explain", "--user", "user.json"});
    return space_.report(words);
  }
  Strings routes(const std::string& settings, const std::string& subject) {
    Strings found;
    const Json answer = ask(settings, {subject});
    for (const auto& route : answer["routes"])
      found.push_back(string_member(route, "route") + " " + string_member(route, "decision"));
    return found;
  }

  const std::string rules_ = R"j({"permissions": {"allow": ["Bash(git:*)"],
      "deny": ["Bash(git push:*)", "Read(./.env)"]},
      "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "touch ran"}]}]}})j";
  Workspace space_;
};

TEST_F(ExplainCall, NamesTheRuleItsLineAndTheHooks) {
  const auto answer = ask(rules_, {"--bash", "true && git push origin main"});
  EXPECT_EQ(answer["decision"], "deny");
  EXPECT_EQ(answer["entry"]["text"], "Bash(git push:*)");
  EXPECT_EQ(answer["entry"]["line"], 2);
  EXPECT_EQ(answer["hooks"][0]["line"], 3);
  EXPECT_FALSE(fs::exists(space_.project() / "ran"));
  EXPECT_EQ(ask(rules_, {"--bash", "git -C . push"})["decision"], "allow");
  EXPECT_EQ(ask(rules_, {"--bash", "make"})["decision"], "ask");
  EXPECT_EQ(ask(rules_, {"--bash", "make", "--mode", "dontAsk"})["decision"], "deny");
  EXPECT_EQ(ask(rules_, {"--bash", "make", "--no-prompt"})["decision"], "deny");
}

TEST_F(ExplainCall, FollowsThisMachinesLinks) {
  fs::create_symlink(space_.write(".env", "A=1\n"), space_.project() / "link");
  const auto answer =
      ask(rules_, {"--call", R"({"tool_name": "Read", "tool_input": {"file_path": "link"}})"});
  EXPECT_EQ(answer["decision"], "deny");
  EXPECT_THAT(answer["hooks"], IsEmpty());
}

TEST_F(ExplainCall, TakesNoCommandForAHostAndNoBrokenCall) {
  space_.write("user.json", rules_);
  for (const auto* command : {"git push origin main", "cat ./.env", "ls;pwd", "curl https://a.test/",
                              "./run.sh --all", "FOO=1 make"}) {
    const auto seen = space_.guardfuzz({"explain", "--user", "user.json", command});
    EXPECT_EQ(seen.code, 2) << command;
    EXPECT_THAT(seen.err, HasSubstr("--bash"));
  }
  for (const auto* call : {"{", "[]", R"({"tool_name": "Read"})"})
    EXPECT_EQ(space_.guardfuzz({"explain", "--user", "user.json", "--call", call}).code, 2) << call;
}

TEST_F(ExplainCall, NamesTheRoutesLeftToAHiddenFile) {
  EXPECT_THAT(
      routes(
          R"j({"sandbox": {"enabled": true, "excludedCommands": ["docker *"]}, "permissions": {"allow": ["Read", "Bash(docker:*)"]}})j",
          "~/.ssh/id_rsa"),
      ElementsAre("read-tool allow", "unsandboxed-retry ask", "excluded-command allow",
                  "sandbox-unavailable ask"));
  EXPECT_THAT(
      routes(R"j({"sandbox": {"enabled": true, "allowUnsandboxedCommands": false, "failIfUnavailable": true},
                         "permissions": {"deny": ["Read(~/.ssh/**)"]}})j",
             "~/.ssh/id_rsa"),
      IsEmpty());
}

TEST_F(ExplainCall, AnswersForTheNewestReleaseThatACapLetsStart) {
  space_.write("managed.json", R"({"requiredMaximumVersion": "2.1.300", "sandbox": {"enabled": true}})");
  EXPECT_EQ(space_.report({"explain", "--managed", "managed.json", "~/.ssh/id_rsa"})["access"], "readable");
}

TEST_F(ExplainCall, ShowsInjectHostsThatNearlyMatch) {
  const auto answer = ask(
      R"({"sandbox": {"enabled": true, "network": {"tlsTerminate": {}, "allowedDomains": ["[2001:db8::1]"]},
      "credentials": {"envVars": [{"name": "T", "mode": "mask", "injectHosts": ["[2001:db8::1]", "2001:db8:0::1", "2001:db8::2"]}]}}})",
      {"[2001:db8::1]:443"});
  EXPECT_THAT(answer["credentials"], IsEmpty());
  EXPECT_EQ(answer["near_misses"].size(), 2);
}

}  // namespace
}  // namespace guardfuzz::testing
