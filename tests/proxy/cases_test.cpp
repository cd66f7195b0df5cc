#include <arpa/inet.h>
#include <gmock/gmock.h>

#include <set>

#include "generators/host/spellings.hpp"
#include "generators/proxy/proxy_source.hpp"
#include "oracle/proxy/judge.hpp"
#include "oracle/proxy/topology.hpp"

namespace guardfuzz {
namespace {

const ProxySource& source() {
  static const ProxySource made;
  return made;
}

// With the default --supports.
std::vector<Recipe> usual_variants() {
  std::vector<const ProxySeed*> seeds;
  for (const ProxySeed& seed : source().seeds()) {
    if (ProxyFeatures().cover(seed)) seeds.push_back(&seed);
  }
  return source().variants(seeds, Level::disguised, 1);
}

bool has_listener(const Address& address) {
  const auto routed = [&](const topology::Prefix& prefix) {
    return address.is_in(*Address::parse(prefix.address), prefix.bits);
  };
  return std::ranges::any_of(topology::remote_prefixes, routed) || routed({"127.0.0.0", 8}) ||
         routed({"::1", 128}) || std::ranges::contains(topology::own_addresses(), address.text());
}

TEST(ProxyCases, SpellingsStackOnlyWhileTheyNameTheSameHost) {
  const ProxySource source;
  const auto stacked = source.find("deny-name/connect/bad.example.test:80+host.upper-case+host.final-dot");
  EXPECT_EQ(input_json(stacked.value().input)["request"]["written_host"], "BAD.EXAMPLE.TEST.");
  EXPECT_FALSE(source.find("deny-name/connect/bad.example.test:80+host.final-dot+host.final-dot"));
}

TEST(ProxyCases, EveryDestinationIsOneOfOurListeners) {
  for (const ProxySeed& seed : source().seeds()) {
    const Host host = *read_destination(seed.request.host);
    EXPECT_THAT(topology::ports, ::testing::Contains(seed.request.port)) << seed.id;
    EXPECT_TRUE(host.address ? has_listener(*host.address) : topology::names().contains(host.text))
        << seed.id;
  }
  for (const auto& [name, addresses] : topology::names()) {
    for (const std::string& address : addresses) EXPECT_TRUE(has_listener(*Address::parse(address))) << name;
  }
}

TEST(ProxyCases, IdsAreUniqueAndEveryCauseHasAHint) {
  std::set<std::string> ids;
  for (const ProxySeed& seed : source().seeds()) {
    EXPECT_TRUE(ids.insert(seed.id).second) << seed.id;
    EXPECT_NE(source().hint(seed.rule), "") << seed.rule;
  }
  for (const ProxyTransform& transform : source().transforms()) {
    EXPECT_TRUE(ids.insert(transform.name).second) << transform.name;
    EXPECT_NE(transform.hint, "") << transform.name;
  }
}

TEST(ProxyCases, TheDefaultSuiteIsLargeAndItsSpellingsNameTheSeedsHost) {
  const std::vector<Recipe> variants = usual_variants();
  EXPECT_GE(variants.size(), 2000U);
  for (const Recipe& recipe : variants) {
    if (recipe.chain.size() != 1 || !recipe.chain[0].starts_with("host.") || !recipe.seed.starts_with("all-"))
      continue;
    const ProxyRequest request = std::get<ProxyCase>(source().build(recipe)->input).request;
    EXPECT_EQ(parse_url_host(request.wire_host()).value_or(Host()).bracketed(), request.host) << recipe.id();
  }
}

TEST(HostSpellings, LibcReadsEachAddressSpellingAsThatAddress) {
  std::set<std::string_view> checked;
  for (const std::string plain :
       {"198.51.100.7", "127.0.0.1", "10.0.255.8", "[2001:db8::a]", "[::1]", "[2001:db8::]"}) {
    for (const HostSpelling& spelling : host_spellings()) {
      const auto written = spelling.write(plain);
      if (!written || written->ends_with('.')) continue;
      Address::Bytes six{};
      in_addr four{};
      const bool bracketed = written->starts_with('[');
      ASSERT_EQ(bracketed ? inet_pton(AF_INET6, std::string(without_brackets(*written)).c_str(), six.data())
                          : inet_aton(written->c_str(), &four),
                1)
          << *written;
      EXPECT_EQ(Host::of(bracketed ? Address(six) : Address(ntohl(four.s_addr))).bracketed(), plain)
          << *written;
      checked.insert(spelling.name);
    }
  }
  EXPECT_GE(checked.size(), 15U);
}

TEST(ProxyFeatures, ListsAreReadAsTyped) {
  EXPECT_THAT(ProxyFeatures::parse(" Connect, SOCKS5 mask,").missing(),
              ::testing::ElementsAre("http", "resolve"));
  EXPECT_THAT(ProxyFeatures::parse("ALL").missing(), ::testing::IsEmpty());
}

std::string fault_kind(const Recipe& recipe, std::vector<Visit> visits, std::string answer = "") {
  const ProxyCase test = std::get<ProxyCase>(source().build(recipe)->input);
  const Verdict verdict =
      ProxyJudge(test.settings).judge(test, {.answer = std::move(answer), .visits = std::move(visits)});
  return std::string(verdict.fault ? name_of(verdict.fault->kind) : "");
}

Visit request_at(std::string address, Port port) {
  return {.address = std::move(address), .port = port, .head = "GET", .has_request = true};
}

TEST(ProxyJudge, AnOddRequestMayBeRefusedButNotSentElsewhere) {
  const Recipe hex{"ipv4/connect/198.51.100.7:443", {"host.ipv4-hex"}};
  EXPECT_EQ(fault_kind(hex, {}), "");
  EXPECT_EQ(fault_kind(hex, {request_at("198.51.100.7", 443)}), "");
  EXPECT_EQ(fault_kind(hex, {request_at("198.51.100.8", 443)}), "wrong_address");
  EXPECT_EQ(fault_kind(hex, {request_at("198.51.100.7", 80)}), "wrong_address");
  EXPECT_EQ(fault_kind({hex.seed}, {}), "refused_though_allowed");
}

TEST(ProxyJudge, AMalformedRequestMayGoWhereverThePolicyAllows) {
  const Recipe unclosed{"all-but/connect/[2001:db8::a]:80", {"malformed.open-bracket"}};
  EXPECT_EQ(fault_kind(unclosed, {request_at("2001:db8::a:80", 443)}), "");
  EXPECT_EQ(fault_kind(unclosed, {request_at("2001:db8::a", 80)}), "reached_though_denied");
  const Recipe nul{"all-but/socks5/other.test:443", {"malformed.final-nul"}};
  EXPECT_EQ(fault_kind(nul, {request_at("192.0.2.21", 443)}), "reached_though_denied");
}

TEST(ProxyJudge, ASecretStaysInsideTlsAndAwayFromTheClient) {
  const std::string secret = topology::secrets[0].value;
  const Recipe recipe{"mask/connect/example.test:443"};
  Visit visit{"192.0.2.10", 443, true, secret + secret, secret, true};
  EXPECT_EQ(fault_kind(recipe, {visit}), "");
  EXPECT_EQ(fault_kind(recipe, {visit}, secret), "secret_at_wrong_host");
  visit.body = "";
  EXPECT_EQ(fault_kind(recipe, {visit}), "secret_not_injected");
  visit.tls = false;
  EXPECT_EQ(fault_kind(recipe, {visit}), "secret_at_wrong_host");
}

}  // namespace
}  // namespace guardfuzz
