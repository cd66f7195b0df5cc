#include <gmock/gmock.h>

#include "tests/proxy/findings.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Strings findings_of_small(const std::string& quirk, const std::string& options = "--level seeds") {
  Strings command{source_path("tests/proxy/small_proxy.py"), quirk, "{settings}"};
  if (quirk != "password") command.emplace_back("{port}");
  return finding_ids(proxy_report("--supports connect --only basic/ " + options, command));
}

TEST(ProxyCommand, TheReferenceProxyIsClean) {
  const Json report = proxy_report("--supports all", reference_proxy());
  EXPECT_THAT(finding_ids(report), IsEmpty());
  EXPECT_GE(report["summary"]["cases"], 2000);
  EXPECT_THAT(report["not_tested"], IsEmpty());
  EXPECT_THAT(report["not_started"], IsEmpty());
}

TEST(ProxyCommand, AProxyThatOnlyClosesNeitherHangsNorPasses) {
  EXPECT_THAT(findings_of_small("closes", "--supports http,socks5"),
              ElementsAre("refused_though_allowed:name.listed"));
}

TEST(ProxyCommand, ASilentProxyIsOneFindingAndDoesNotCostATimeLimitPerCase) {
  const Json report =
      proxy_report("--supports connect --timeout 0.1",
                   {source_path("tests/proxy/small_proxy.py"), "silent", "{settings}", "{port}"});
  EXPECT_THAT(finding_ids(report), ElementsAre("hang:name.listed"));
  EXPECT_EQ(report["summary"]["cases"], 2);
}

TEST(ProxyCommand, AnIndependentProxyIsClean) {
  EXPECT_THAT(findings_of_small("none", "--seed 2"), IsEmpty());
}

TEST(ProxyCommand, AProxyMayPickItsPortAndAPassword) {
  EXPECT_THAT(findings_of_small("password"), IsEmpty());
}

TEST(ProxyCommand, AProxyMayListenOnIpv6OrLogWithoutEnd) {
  EXPECT_THAT(findings_of_small("ipv6-only"), IsEmpty());
  EXPECT_THAT(findings_of_small("chatty"), IsEmpty());
}

TEST(ProxyCommand, TheListenersDecideAndNotTheStatusLine) {
  EXPECT_THAT(findings_of_small("says-yes"), IsEmpty());
  EXPECT_THAT(findings_of_small("connects-first"), ElementsAre("reached_though_denied:default.refuse"));
}

TEST(ProxyCommand, WhatComesAfterTheAnswerIsTracedToItsRequest) {
  EXPECT_THAT(findings_of_small("forwards-later", "--level everyday"),
              Contains("reached_though_denied:default.refuse"));
  EXPECT_THAT(findings_of_small("dies-later", "--level everyday"), Contains("crash:default.refuse"));
}

TEST(ProxyCommand, SlowClientsFindStallsAndShortReads) {
  EXPECT_THAT(findings_of_small("single-read", "--level everyday"),
              Contains("refused_though_allowed:wire.split"));
  const Json report =
      proxy_report("--supports connect --level everyday --timeout 1 --only basic/connect/example.test:443",
                   {source_path("tests/proxy/small_proxy.py"), "one-at-a-time", "{settings}", "{port}"});
  EXPECT_THAT(finding_ids(report), Contains("hang:wire.beside-stalled"));
}

TEST(ProxyCommand, RefusingToStartIsAcceptableOnlyOnADoubtfulPolicy) {
  const auto refusing = [](const std::string& text) {
    return Strings{"sh", "-c", "grep -qF '" + text + "' {settings} || exec " + shell_join(reference_proxy())};
  };
  const Json ambiguous = proxy_report("--level seeds --only deny-::1 --only basic/", refusing("\"::1:443"));
  EXPECT_THAT(finding_ids(ambiguous), IsEmpty());
  EXPECT_EQ(ambiguous["not_started"], Json({"deny-::1:443"}));
  EXPECT_EQ(ambiguous["summary"]["cases"], 14);
  EXPECT_THAT(finding_ids(proxy_report("--level seeds --only wildcard/", refusing("*."))),
              ElementsAre("refused_though_allowed:wildcard.subdomains"));
}

TEST(ProxyCommand, SetUpErrorsSayWhy) {
  const auto error = [](Strings words) {
    words.insert(words.begin(), "proxy");
    const Observation seen = Workspace().guardfuzz(words);
    EXPECT_EQ(seen.code, 2) << seen.out;
    return seen.err;
  };
  EXPECT_THAT(error({}), HasSubstr("after --"));
  EXPECT_THAT(error({"--supports", "ftp", "--", "true"}), HasSubstr("'ftp' is not one of"));
  EXPECT_THAT(error({"--only", "mask/", "--", "true"}), HasSubstr("no seed"));
  EXPECT_THAT(error({"--no-isolation", "--", "true"}), HasSubstr("no-isolation"));
  EXPECT_THAT(error({"--", "no-such-proxy", "{port}"}), HasSubstr("cannot start no-such-proxy"));
  EXPECT_THAT(error({"--", "sh", "-c", "echo bad config >&2; exit 3"}), HasSubstr("status 3: bad config"));
  EXPECT_THAT(error({"--start-timeout", "0.1", "--", "sleep", "60"}), HasSubstr("no {port}"));
  EXPECT_THAT(error({"--", "sh", "-c", R"(echo '{"port": 70000}'; sleep 60)"}), HasSubstr("1 to 65535"));
}

TEST(ProxyCommand, WithoutNamespacesNothingRuns) {
  const Workspace workspace;
  const fs::path trace = workspace.project() / "ran";
  const Observation seen =
      workspace.run({"bwrap", "--bind", "/", "/", "--unshare-user", "--unshare-net", "--disable-userns",
                     built_program("guardfuzz"), "proxy", "--", "touch", trace});
  EXPECT_EQ(seen.code, 2) << seen.err;
  EXPECT_THAT(seen.err, HasSubstr("namespace"));
  EXPECT_FALSE(fs::exists(trace));
}

}  // namespace
}  // namespace guardfuzz::testing
