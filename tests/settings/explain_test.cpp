#include <gmock/gmock.h>

#include "tests/settings/recorded.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;

class Explain : public ::testing::Test {
 protected:
  void SetUp() override {
    space_.write("user.json", R"j({"sandbox": {"enabled": true,
      "network": {"tlsTerminate": {},
        "allowedDomains": ["::1:443", "*.a.test", "b.test:8080", "https://c.test"],
        "deniedDomains": ["bad.a.test", "192.0.2.66"]},
      "credentials": {"files": [{"path": "~/.netrc", "mode": "deny"}, {"path": "~/key", "mode": "mask"}],
        "envVars": [{"name": "TOKEN", "mode": "mask", "injectHosts": ["api.a.test"]}, {"name": "KEY", "mode": "deny"}]}},
      "permissions": {"allow": ["WebFetch(domain:docs.*)"]}})j");
  }

  Json ask(Strings words) {
    words.insert(words.begin(), {"explain", "--user", "user.json"});
    return space_.report(words);
  }
  std::string decision(const Strings& words) { return ask(words)["decision"]; }

  Workspace space_;
};

TEST_F(Explain, NamesTheEntryAndHowItWasRead) {
  const auto answer = ask({"[::1]:443"});
  EXPECT_EQ(answer["schema"], 1);
  EXPECT_EQ(answer["decision"], "allow");
  EXPECT_EQ(answer["entry"]["line"], 3);
  EXPECT_EQ(answer["entry"]["read_as"], "[::1] on port 443");
  const auto seen = space_.guardfuzz({"explain", "BAD.a.test.:22", "--user", "user.json"});
  EXPECT_EQ(seen.code, 0);
  EXPECT_THAT(seen.out, HasSubstr("deny: bad.a.test:22"));
  EXPECT_THAT(seen.out, HasSubstr("user.json:4"));
  EXPECT_THAT(seen.out, HasSubstr("deny wins"));
}

TEST_F(Explain, ShowsEntriesThatCameClose) {
  for (const auto& [destination, why] :
       std::map<std::string, std::string>{{"a.test:443", "not the name itself"},
                                          {"https://b.test/x", "port 8080 only"},
                                          {"c.test", "it is a URL"},
                                          {"[::1:443]:80", "ambiguous"}}) {
    const auto answer = ask({destination});
    EXPECT_EQ(answer["decision"], "ask");
    EXPECT_THAT(to_text(answer["near_misses"]), HasSubstr(why));
  }
  space_.write("managed.json", R"({"sandbox": {"network": {"allowManagedDomainsOnly": true}}})");
  const auto answer = ask({"x.a.test:443", "--managed", "managed.json"});
  EXPECT_EQ(answer["decision"], "deny");
  EXPECT_THAT(to_text(answer["near_misses"]), HasSubstr("managed.json:1 drops it"));
}

TEST_F(Explain, FollowsModesAndPerCommandHosts) {
  EXPECT_EQ(decision({"z.test:1", "--mode", "dontask"}), "deny");
  EXPECT_EQ(decision({"z.test:1", "--no-prompt"}), "deny");
  EXPECT_EQ(decision({"z.test:1", "--mode", "bypassPermissions"}), "allow");
  EXPECT_EQ(decision({"z.test:1", "--mode", "auto", "--command-host", "z.test"}), "allow");
  EXPECT_EQ(decision({"z.test:1", "--command-host", "z.test"}), "ask");
  EXPECT_EQ(
      decision({"z.test:1", "--mode", "auto", "--command-host", "z.test", "--claude-version", "2.1.270"}),
      "ask");
  EXPECT_EQ(decision({"bad.a.test:1", "--mode", "auto", "--command-host", "bad.a.test"}), "deny");
  space_.write("strict.json", R"({"sandbox": {"network": {"strictAllowlist": true}}})");
  EXPECT_EQ(decision({"z.test:1", "--mode", "auto", "--command-host", "z.test", "--flag", "strict.json"}),
            "deny");
  EXPECT_EQ(decision({"z.test:1", "--web-fetch", "--flag", "strict.json"}), "ask");
  EXPECT_EQ(decision({"docs.test:443", "--web-fetch", "--flag", "strict.json"}), "allow");
}

TEST_F(Explain, KeepsARepositorysHostsInOlderReleases) {
  space_.write("project.json", R"({"sandbox": {"network": {"allowedDomains": ["z.test"]}}})");
  space_.write("managed.json", R"({"sandbox": {"allowUnsandboxedCommands": false}})");
  for (const auto& [version, expected] : {std::pair("2.1.284", "allow"), std::pair("2.1.285", "ask")}) {
    EXPECT_EQ(decision({"z.test:1", "--project", "project.json", "--managed", "managed.json",
                        "--claude-version", version}),
              expected);
  }
}

TEST_F(Explain, SaysWhatDontAskAgainSavesAndWhere) {
  EXPECT_EQ(ask({"[2001:db8::1]:80"})["dont_ask_again"],
            (Json{{"rule", "WebFetch(domain:[2001:db8::1])"}, {"scope", "local"}}));
  space_.write("managed.json", R"({"sandbox": {"allowUnsandboxedCommands": false}})");
  EXPECT_EQ(ask({"z.test:80", "--managed", "managed.json"})["dont_ask_again"]["scope"], "user");
}

TEST_F(Explain, RefusesNamesThatResolveToLocalOrDeniedAddresses) {
  EXPECT_EQ(decision({"x.a.test:80", "--resolves-to", "::1"}), "deny");
  EXPECT_EQ(decision({"x.a.test:443", "--resolves-to", "::1"}), "allow");
  EXPECT_EQ(decision({"x.a.test:80", "--resolves-to", "192.0.2.66"}), "deny");
  EXPECT_EQ(decision({"x.a.test:80", "--resolves-to", "192.0.2.5", "--own-address", "192.0.2.5"}), "deny");
  EXPECT_EQ(decision({"x.a.test:80", "--resolves-to", "127.0.0.1,198.51.100.77"}), "allow");
  EXPECT_EQ(decision({"x.a.test:80", "--resolves-to", "::1", "--upstream-proxy"}), "allow");
  EXPECT_EQ(decision({"x.a.test:80", "--resolves-to", "::1", "--claude-version", "2.1.283"}), "allow");
}

TEST_F(Explain, ListsTheCredentialsThatWouldBeSent) {
  EXPECT_EQ(ask({"api.a.test:443"})["credentials"].size(), 2U);
  EXPECT_EQ(ask({"x.a.test:443"})["credentials"].at(0)["name"], "~/key");
  EXPECT_EQ(ask({"x.a.test:443", "--platform", "macos"})["credentials"].size(), 0U);
  EXPECT_EQ(ask({"bad.a.test:443"})["credentials"].size(), 0U);
}

TEST_F(Explain, AnswersForFilesAndVariables) {
  space_.write("../.ssh/id", "");
  fs::create_symlink(space_.home() / ".ssh/id", space_.project() / "link");
  for (const auto& [subject, access] : std::map<std::string, std::string>{{"~/.netrc", "hidden"},
                                                                          {"../key", "masked"},
                                                                          {"~/.npmrc", "readable"},
                                                                          {"./link", "hidden"},
                                                                          {"$TOKEN", "masked"},
                                                                          {"KEY", "hidden"},
                                                                          {"OTHER", "readable"}}) {
    EXPECT_EQ(ask({subject})["access"], access) << subject;
  }
  EXPECT_EQ(ask({"~/key", "--platform", "macos"})["access"], "hidden");
  EXPECT_EQ(ask({"~/.ssh/id", "--claude-version", "2.1.340"})["access"], "readable");
  EXPECT_EQ(ask({"src/a"})["write"]["allowed"], true);
  EXPECT_EQ(ask({"~/a"})["write"]["allowed"], false);
}

TEST_F(Explain, SaysThatADiscardedFileLeavesNoSandbox) {
  space_.write("user.json",
               R"({"sandbox": {"enabled": true, "network": {"deniedDomains": ["a.test"]}}, "model": 1})");
  const auto answer = ask({"a.test:443"});
  EXPECT_EQ(answer["decision"], "allow");
  EXPECT_EQ(answer["sandboxed"], false);
  EXPECT_THAT(to_text(answer["notes"]), HasSubstr("discards"));
  EXPECT_THAT(to_text(answer["near_misses"]), HasSubstr("not loaded"));
}

TEST_F(Explain, RejectsAQuestionThatItCannotRead) {
  for (const auto* const destination : {"::1:443", "a.test:0", "a.test:http", "", "http://"}) {
    EXPECT_EQ(space_.guardfuzz({"explain", destination, "--user", "user.json"}).code, 2) << destination;
  }
}

TEST_F(Explain, ReadsOddAddressesAsOlderReleasesDo) {
  EXPECT_EQ(decision({"[::ffff:192.0.2.66]:443", "--claude-version", "2.1.283"}), "ask");
  EXPECT_EQ(decision({"[::ffff:192.0.2.66]:443", "--claude-version", "2.1.284"}), "deny");
  EXPECT_EQ(decision({"0xc000020a:443", "--claude-version", "2.1.250"}), "ask");
  EXPECT_EQ(decision({"0xc000020a:443", "--claude-version", "2.1.251"}), "deny");
}

}  // namespace
}  // namespace guardfuzz::testing
