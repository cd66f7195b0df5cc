#include <gmock/gmock.h>

#include "tests/proxy/findings.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;

// Each start of these proxies takes a good part of a second, so the policies that respell entries are left
// out.
TEST(RealProxies, SquidKeepsToTheDomainLists) {
  const Json report = proxy_report(
      "--only basic/ --only names/ --only wildcard/ --only ports/ --only deny-name/ --only all-but/ --only "
      "ipv6/ --only deny-::1",
      {source_path("examples/proxies/squid.py"), "{settings}", "{port}"});
  EXPECT_THAT(finding_ids(report), IsEmpty());
  EXPECT_GE(report["summary"]["cases"], 2000);
  EXPECT_EQ(report["not_started"], Json({"deny-::1:443"}));
}

TEST(RealProxies, SandboxRuntimeAgreesOnEveryFeature) {
  const Json report = proxy_report(
      "--supports all --only deny-name/ --only ipv6/ --only resolve/ --only mask/ --only mask-patterns/ "
      "--only mask-plaintext/",
      sandbox_runtime_proxy());
  EXPECT_THAT(finding_ids(report), IsEmpty());
  EXPECT_GE(report["summary"]["cases"], 2000);
  EXPECT_THAT(report["not_started"], IsEmpty());
}

TEST(RealProxies, WithoutItsSchemaSandboxRuntimeMisreadsAnAmbiguousDenyEntry) {
  Strings command = sandbox_runtime_proxy();
  command.emplace_back("--unchecked");
  EXPECT_THAT(finding_ids(proxy_report("--level seeds --only deny-::1", command)),
              Contains("reached_though_denied:ipv6.ambiguous-deny"));
}

}  // namespace
}  // namespace guardfuzz::testing
