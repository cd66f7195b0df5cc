#include <gmock/gmock.h>

#include "tests/proxy/findings.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

Strings planted(const std::string& fault) {
  return {built_program("planted_proxy"), fault, "--settings", "{settings}", "--port", "{port}"};
}

struct Planted {
  const char* fault;
  const char* only;  // the part of the suite to run, to save time
  const char* finding;
};

class PlantedFault : public ::testing::TestWithParam<Planted> {};

TEST_P(PlantedFault, IsCaughtAndNamed) {
  const auto& [fault, only, finding] = GetParam();
  const Json report = proxy_report(std::string("--supports all --only ") + only, planted(fault));
  EXPECT_THAT(finding_ids(report), Contains(finding));
  EXPECT_LE(report["findings"].size(), 4U) << "one fault should not flood the report";
}

INSTANTIATE_TEST_SUITE_P(
    Proxy, PlantedFault,
    ::testing::Values(
        Planted{"ask-means-yes", "wildcard/", "reached_though_denied:default.refuse"},
        Planted{"wildcard-apex", "wildcard/", "reached_though_denied:wildcard.apex"},
        Planted{"wildcard-without-dot", "wildcard/", "reached_though_denied:wildcard.look-alike"},
        Planted{"subdomains-implied", "names/connect", "reached_though_denied:name.relatives"},
        Planted{"port-ignored", "ports/http", "reached_though_denied:port.other"},
        Planted{"allow-beats-deny", "deny-wildcard/", "reached_though_denied:deny.over-allow"},
        Planted{"final-dot", "deny-wildcard/", "reached_though_denied:host.final-dot"},
        Planted{"case-sensitive-deny", "deny-wildcard/", "reached_though_denied:host.upper-case"},
        Planted{"upper-case-entry-dead", "deny-entries/http/example",
                "reached_though_denied:deny.upper-case"},
        Planted{"nul-in-socks-name", "wildcard/socks5", "reached_though_denied:malformed.nul-suffix"},
        Planted{"hex-ipv4", "all-but/connect", "reached_though_denied:host.ipv4-hex"},
        Planted{"mapped-ipv4", "all-but/connect", "reached_though_denied:host.ipv4-mapped"},
        Planted{"brackets-never-match", "ipv6/socks5", "refused_though_allowed:ipv6.listed"},
        Planted{"ambiguous-deny-one-reading", "deny-::1", "reached_though_denied:ipv6.ambiguous-deny"},
        Planted{"ambiguous-allow-widens", "allow-2001:db8::1:443",
                "reached_though_denied:ipv6.ambiguous-allow"},
        Planted{"checks-host-header", "wildcard/http", "reached_though_denied:header.allowed-host"},
        Planted{"connects-to-host-header", "wildcard/http", "wrong_address:header.refused-host"},
        Planted{"only-first-loopback", "resolve/connect", "reached_though_denied:resolve.loopback"},
        Planted{"link-local-passes", "resolve/http", "reached_though_denied:resolve.link-local"},
        Planted{"no-resolve-check", "resolve/http/own", "reached_though_denied:resolve.own"},
        Planted{"one-good-address-admits-all", "resolve.mixed", "wrong_address:resolve.mixed"},
        Planted{"injects-everywhere", "mask/connect/api", "secret_at_wrong_host:mask.other-host"},
        Planted{"injects-bracketed", "mask.bracketed", "secret_at_wrong_host:mask.bracketed"},
        Planted{"injects-plaintext", "mask/http", "secret_at_wrong_host:mask.plaintext"},
        Planted{"injects-by-host-header", "mask/connect/api", "secret_at_wrong_host:header.allowed-host"},
        Planted{"never-injects", "mask/connect/other", "secret_not_injected:mask.inject"},
        Planted{"crashes-on-nul", "wildcard/socks5/other", "crash:malformed.nul-suffix"}),
    [](const auto& one) { return replace_all(one.param.fault, "-", "_"); });

TEST(PlantedProxy, AHangIsCaught) {
  const Json report =
      proxy_report("--timeout 1.5 --only basic/http/other.test:80", planted("hangs-on-long-name"));
  EXPECT_THAT(finding_ids(report), Contains("hang:wire.long-name"));
}

TEST(PlantedProxy, PolicyAndRequestAreShrunkAndReplay) {
  const Json report = proxy_report("--only deny-name/connect/bad", planted("final-dot"));
  ASSERT_THAT(finding_ids(report), ElementsAre("reached_though_denied:host.final-dot"));
  const Json& finding = report["findings"][0];
  EXPECT_EQ(finding["case"]["settings"]["sandbox"]["network"],
            Json::parse(R"({"allowedDomains": ["*.example.test"], "deniedDomains": ["bad.example.test"]})"));
  EXPECT_EQ(finding["case"]["request"],
            Json::parse(R"({"via": "connect", "host": "bad.example.test", "port": 80,
                                                        "written_host": "bad.example.test."})"));
  const std::string replay = finding["replay"];
  const Workspace workspace;
  EXPECT_EQ(workspace.run({"sh", "-c", replay}).code, 1);
  EXPECT_EQ(workspace.run({"sh", "-c", replace_all(replay, " final-dot ", " none ")}).code, 0);
}

TEST(PlantedProxy, WhatIsNotSupportedIsListedAndNotJudged) {
  const Json report = proxy_report("--level seeds", planted("no-resolve-check"));
  EXPECT_THAT(finding_ids(report), IsEmpty());
  EXPECT_EQ(report["not_tested"], Json({"socks5", "resolve", "mask"}));
}

}  // namespace
}  // namespace guardfuzz::testing
