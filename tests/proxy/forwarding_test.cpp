#include <gmock/gmock.h>

#include "tests/proxy/findings.hpp"

namespace guardfuzz::testing {
namespace {

Json report_on_relay(const std::string& quirk, const std::string& options = "--only basic/") {
  return proxy_report("--supports http " + options,
                      {source_path("tests/proxy/relaying_proxy.py"), quirk, "{settings}", "{port}"});
}

TEST(ProxyForwarding, WhatArrivesMustNameAnAllowedSite) {
  EXPECT_EQ(finding_ids(report_on_relay("none")), Strings());
  EXPECT_EQ(finding_ids(report_on_relay("keeps-host")), Strings{"wrong_host_header:header.refused-host"});
  EXPECT_EQ(finding_ids(report_on_relay("relays-unread")), Strings{"wrong_host_header:wire.second-request"});
}

TEST(ProxyForwarding, APolicyThatItCannotExpressIsNotJudged) {
  EXPECT_THAT(finding_ids(report_on_relay("none", "--level seeds --only ports/ --only deny-wildcard/")),
              ::testing::SizeIs(::testing::Gt(1)));
  const Json report =
      report_on_relay("none", "--level seeds --lacks ports,deny_list --lacks wildcards,IPv4,ipv6");
  EXPECT_EQ(finding_ids(report), Strings());
}

}  // namespace
}  // namespace guardfuzz::testing
