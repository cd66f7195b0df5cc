// `guardfuzz lint`, through the command line where places, files or the exit status matter.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <format>

#include "generators/settings/settings_cases.hpp"
#include "tests/settings/recorded.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

Strings rules_of(const std::string& user, const ClientModel& client = {}) {
  return failing_rules(settings_from({{"user", user}}, client));
}

class Lint : public ::testing::Test {
 protected:
  Observation lint(const std::string& text) {
    space_.write("s.json", text);
    return space_.guardfuzz({"lint", "--project", "s.json"});
  }
  Observation lint_hook(const std::string& command) {
    const Json handler{{"type", "command"}, {"command", command}};
    return lint(R"({"hooks": {"PreToolUse": [{"hooks": [)" + to_text(handler) + "]}]}}");
  }

  Workspace space_;
};

TEST_F(Lint, ReportsPlaceRuleConsequenceAndCorrection) {
  space_.write("s.json",
               "\uFEFF{\r\n \"sandbox\": {\"network\": {\r\n  \"\u00E9\": 1, \"deniedDomains\": [\"a.test\", "
               "\"https://B.test/\"]}}}");
  const auto findings = space_.report({"lint", "--project", "s.json"})["findings"];
  const auto& found = findings.back();
  EXPECT_EQ(std::format("{}:{}:{}", to_text(found["file"]), to_text(found["line"]), to_text(found["column"])),
            "\"s.json\":3:39");
  EXPECT_EQ(found["cause"], "entry-matches-nothing");
  EXPECT_THAT(found["detail"].get<std::string>(), HasSubstr("denies nothing"));
  EXPECT_EQ(found["corrected"], "\"b.test\"");
}

TEST_F(Lint, PointsAtTheCommaThatDiscardsTheFile) {
  const auto seen = lint("{\n  \"sandbox\": {\"enabled\": true},\n}\n");
  EXPECT_EQ(seen.code, 1);
  EXPECT_THAT(seen.out, HasSubstr("s.json:2:31: error:"));
  EXPECT_THAT(seen.out, HasSubstr("discards the whole file"));
}

TEST_F(Lint, AdviceLeavesTheStatusZero) {
  const auto seen = lint(R"({"sandbox": {"enabled": true, "network": {"allowedDomains": ["*.test"]}}})");
  EXPECT_EQ(seen.code, 0);
  for (const auto* const rule : {"broad-domain", "no-strict-list", "readable-credentials"})
    EXPECT_THAT(seen.out, HasSubstr(rule));
}

TEST_F(Lint, NeverPrintsASecret) {
  for (
      const auto* const text :
      {R"({"env": {"T": "hunter2" "U": 1}})", R"({"env": "hunter2", "sandbox": {"enabled": "hunter2"}})",
       R"({"sandbox": {"network": {"deniedDomains": ["https://u:hunter2@a.test/", "https://a.test/hunter2", "a.test?k=hunter2", "u:hunter2/x@a.test", "hunter2:1:2@a.test"]}}})",
       R"({"sandbox": {"credentials": {"envVars": [{"name": "T=hunter2", "mode": "hunter2"}]}}})",
       R"j({"permissions": {"deny": ["Bash(curl -u hunter2", "WebFetch(https://u:hunter2@a.test/hunter2)"]}})j",
       R"({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "T=hunter2 ./none --key hunter2"}]}]}})"}) {
    space_.write("s.json", text);
    const auto seen = space_.guardfuzz({"lint", "--user", "s.json", "--report", "json=-"});
    EXPECT_EQ(seen.code, 1) << text;
    EXPECT_THAT(seen.out + seen.err, Not(HasSubstr("hunter2")));
  }
}

TEST_F(Lint, RefusesWhatIsTooDeepTooLargeOrMissing) {
  for (const auto& text :
       {std::string(100000, '['), "{\"a\":" + std::string(200, '[') + std::string(200, ']') + "}",
        "{\"a\":" + std::string(200, '[')}) {
    const auto seen = lint(text);
    EXPECT_EQ(seen.code, 2);
    EXPECT_THAT(seen.err, HasSubstr("levels deep"));
  }
  EXPECT_EQ(space_.guardfuzz({"lint", "--user", "/dev/zero"}).code, 2);
  EXPECT_THAT(space_.guardfuzz({"lint", "--user", "none.json"}).err, HasSubstr("none.json"));
}

TEST_F(Lint, TellsWhyAHookCannotStart) {
  space_.write("good.sh", "#!/bin/sh\n");
  space_.write("crlf.sh", "#!/bin/sh\r\n");
  space_.write("plain.sh", "exit 0\n");
  space_.write("odd.sh", "#!/usr/bin/env no-such-language\n");
  for (const auto* const command :
       {"\"$CLAUDE_PROJECT_DIR\"/good.sh", "sh $CLAUDE_PROJECT_DIR/plain.sh", "cd x && ./y", "$TOOL x",
        "[ -x y ] && y", "A=1 sh -c x", "none || true"}) {
    EXPECT_EQ(lint_hook(command).code, 0) << command;
  }
  for (const auto& [command, why] :
       std::map<std::string, std::string>{{"${CLAUDE_PROJECT_DIR}/none.sh", "does not exist"},
                                          {"python3 ~/none.py", "does not exist"},
                                          {"./plain.sh", "not executable"},
                                          {"./crlf.sh", "carriage return"},
                                          {"./odd.sh", "interpreter"},
                                          {"no-such-program x", "PATH"}}) {
    EXPECT_THAT(lint_hook(command).out, HasSubstr(why)) << command;
  }
}

// guardfuzz 0.2 wrote the baseline, for files with a fault of nearly every kind.
TEST_F(Lint, GivesTheIdsThatReleasedBaselinesHold) {
  const auto folder = source_path("tests/settings/released");
  const auto report =
      space_.report({"lint", "--user", folder / "user.json", "--project", folder / "project.json",
                     "--managed", folder / "managed.json", "--baseline", folder / "baseline.json"});
  Strings ids;
  for (const auto& finding : report["findings"]) ids.push_back(finding["id"]);
  const auto accepted = Json::parse(read_file(folder / "baseline.json"))["accepted"];
  ASSERT_GT(accepted.size(), 40);
  for (const auto& [id, cases] : accepted.items()) EXPECT_THAT(ids, ::testing::Contains(id));
}

TEST(SettingsFile, IsReadInTheEncodingsAndSizesThatTheClientReads) {
  const std::string text = R"({"sandbox": {"enabled": true}})";
  std::string utf16 = "\xFF\xFE";
  for (const char c : text) utf16 += {c, '\0'};
  const auto sandboxed = [](const std::string& bytes) {
    return Settings({{Scope::user, "", bytes}}).sandboxed();
  };
  EXPECT_TRUE(sandboxed(utf16));
  EXPECT_FALSE(sandboxed(utf16.substr(2)));
  const auto largest = text + std::string(SettingsFile::client_size_limit - text.size(), ' ');
  EXPECT_TRUE(sandboxed(largest));
  EXPECT_FALSE(sandboxed(largest + " "));
}

TEST(SettingsFile, IsDiscardedWhereverItIsCutOrDamaged) {
  const std::string text = R"({"a": {"b\"": [15, true, "\u00e9"], "c": null}})";
  for (std::size_t length = 1; length < text.size(); ++length) {
    for (const auto* const rest : {"", "15", "]]]]", "{{", "'"}) {
      EXPECT_THAT(rules_of(text.substr(0, length) + rest), ::testing::Contains("invalid-json"))
          << length << rest;
    }
  }
}

TEST(LintRules, TellMisspeltKeysFromUnknownOnes) {
  EXPECT_THAT(rules_of(R"({"sandbox": {"network": {"denied_domains": []}}})"), ElementsAre("misspelt-key"));
  EXPECT_THAT(rules_of(R"({"permission": {}, "sandbox.enabled": true, "deny": []})"),
              ElementsAre("misspelt-key", "misplaced-key", "misplaced-key"));
  EXPECT_THAT(
      rules_of(
          R"({"theme": "x", "effortLevel": 1, "mcpServers": {"deny": {}}, "_deny": [], "env": {"sandbox": "1"},
                          "sandbox": {"bwrapPath": "/x", "limits": {}, "network": {"allowQuic": true}}})"),
      IsEmpty());
}

TEST(LintRules, FindTheQuietFaultsOfPathsRulesAndHooks) {
  const std::map<std::string, std::string> rows{
      {R"({"sandbox": {"denyDomains": []}})", "misplaced-key"},
      {R"({"sandbox": {"filesystem": {"denyRead": ["$HOME/.netrc"]}}})", "path-matches-nothing"},
      {R"({"sandbox": {"filesystem": {"denyWrite": ["/srv/*.key", "/srv/keys/**"]}}})",
       "path-matches-nothing"},
      {R"({"sandbox": {"credentials": {"files": [{"path": "~/a/", "mode": "deny"}, {"path": "~/a/b", "mode": "mask"}]},
          "network": {"tlsTerminate": {}, "allowedDomains": ["a.test"]}}})",
       "mask-never-injects"},
      {R"j({"permissions": {"deny": ["Write(.env)", "Write", "mcp__a__b"]}})j", "rule-matches-nothing"},
      {R"j({"permissions": {"deny": ["Webfetch(domain:a.test)"]}})j", "rule-matches-nothing"},
      {R"j({"permissions": {"allow": ["Bash(git * main)", "Bash(git push *)"]}})j", "rule-too-wide"},
      {R"({"disableAllHooks": true, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})",
       "hooks-switched-off"}};
  for (const auto& [text, rule] : rows) EXPECT_THAT(rules_of(text), ElementsAre(rule)) << text;
}

TEST(LintRules, FollowTheChosenRelease) {
  const std::string text =
      R"({"sandbox": {"enabled": true, "network": {"strictAllowlist": true, "deniedDomains": ["[::1]"]}},
      "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true", "onFailure": "block"}]}]}})";
  for (const auto& [version, count] : std::map<std::string, std::size_t>{
           {"2.1.218", 3}, {"2.1.228", 2}, {"v2.1.294", 1}, {"2.1.295 (Claude Code)", 0}}) {
    EXPECT_EQ(rules_of(text, {ClientVersion::parse(version)}), Strings(count, "too-new")) << version;
  }
}

TEST(LintRules, FollowAWildcardsSecretToARepositorysHost) {
  const auto rules = [](const char* added) {
    return failing_rules(settings_from(
        {{"user", R"({"sandbox": {"network": {"tlsTerminate": {}, "allowedDomains": ["a.x.test"]},
        "credentials": {"envVars": [{"name": "T", "mode": "mask", "injectHosts": ["*.x.test"]}]}}})"},
         {"project", {{"sandbox", {{"network", {{"allowedDomains", {added}}}}}}}}}));
  };
  EXPECT_THAT(rules("b.x.test"), ElementsAre("mask-reaches-repository-host"));
  EXPECT_THAT(rules("a.x.test"), IsEmpty());
  EXPECT_THAT(rules("y.test"), IsEmpty());
}

RC_GTEST_PROP(LintRules, SurviveAnyValueAnywhere, ()) {
  static const SettingsCases cases(1);
  static const auto odd =
      Json::parse(R"([null, true, -1, "", "[", "*", ":", "@", "(", [], {}, [null], [[]], [{}], {"*": 1}])");
  for (int i = 0; i < 10; ++i) {
    const auto& twins =
        cases.twins().at(*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, cases.twins().size())));
    auto scopes = input_json(cases.build(twins.clean())->input)["settings"];
    auto content = Json::parse(scopes.front().get<std::string>());
    Json* place = &content;
    for (int depth = *rc::gen::element(1, 2, 3, 4, 5, 6, 7);
         depth > 0 && place->is_structured() && !place->empty(); --depth) {
      place = &*std::next(place->begin(),
                          *rc::gen::resize(100, rc::gen::inRange<int>(0, static_cast<int>(place->size()))));
    }
    *place = odd[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, odd.size()))];
    scopes.front() = to_text(content);
    const auto settings = settings_from(scopes);
    const bool unloaded = std::ranges::any_of(
        settings.files(), [](const Setting& top) { return !top.file->why_not_loaded().empty(); });
    const auto rules = failing_rules(settings);
    RC_ASSERT(!unloaded || !rules.empty());
  }
}

}  // namespace
}  // namespace guardfuzz::testing
