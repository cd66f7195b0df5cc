#include "generators/proxy/policies.hpp"

#include "oracle/proxy/topology.hpp"

namespace guardfuzz {
namespace proxy_policies {
namespace {

using Needs = TestPolicy::Needs;
using Extra = TestPolicy::Extra;
using Policies = std::vector<TestPolicy>;

Strings words(std::string_view text) { return text.empty() ? Strings() : split(text, ' '); }

Json lists(std::string_view allowed, std::string_view denied = "") {
  const Json network{{"allowedDomains", words(allowed)}, {"deniedDomains", words(denied)}};
  return {{"sandbox", {{"enabled", true}, {"network", network}}}};
}

// Every host on every port.
RuleProbes probe(std::string rule, std::string_view hosts, std::string_view ports = "443") {
  RuleProbes probes{.rule = std::move(rule)};
  for (const std::string& host : words(hosts)) {
    for (const std::string& port : words(ports)) probes.destinations.push_back(host + ":" + port);
  }
  return probes;
}

// clang-format off
Policies name_policies() {
  return {
    {"basic", lists("example.test"),
     {probe("name.listed", "example.test", "443 80 8080"),
      probe("default.refuse", "other.test", "443 80"),
      probe("default.refuse", "198.51.100.7 [2001:db8::a]")},
     Needs::nothing, Extra::deliveries},
    {"empty", lists(""),
     {probe("default.refuse", "example.test localhost 127.0.0.1 [::1] 10.77.0.1")}},
    {"names", lists("example.test api.other.test api.example.test xn--bcher-kva.test under_score.test v6.test"),
     {probe("name.listed", "api.other.test xn--bcher-kva.test under_score.test v6.test"),
      probe("name.relatives", "bad.example.test a.b.example.test other.test"),
      probe("name.look-alike", "badexample.test ample.test api-example.test example.test.other.test"),
      probe("name.not-address", "192.0.2.10 [2001:db8:6::1]")}},
    {"one-label", lists("single"),
     {probe("name.listed", "single"), probe("default.refuse", "other.test")},
     Needs::nothing, Extra::nothing, true},
    {"wildcard", lists("*.example.test"),
     {probe("wildcard.subdomains", "api.example.test a.b.example.test", "443 80"),
      probe("wildcard.apex", "example.test", "443 80"),
      probe("wildcard.look-alike", "badexample.test api-example.test api.example.test.other.test"),
      probe("default.refuse", "other.test [2001:db8::a]")}},
    {"numeric-wildcard", lists("example.test *.100.7 *.51.100.8"),
     {probe("wildcard.not-address", "198.51.100.7 198.51.100.8")},
     Needs::nothing, Extra::nothing, true},
    {"ports", lists("example.test:443 other.test:80 other.test:8080 *.example.test:8443 third.test:1 third.test:65535"),
     {probe("port.listed", "example.test"), probe("port.listed", "other.test", "80 8080"),
      probe("port.listed", "api.example.test", "8443"), probe("port.listed", "third.test", "1 65535"),
      probe("port.other", "example.test", "80 44 4430 8443"), probe("port.other", "other.test api.example.test third.test")}},
    {"all-on-port", lists("*:443"),
     {probe("wildcard.all", "example.test 198.51.100.7 [2001:db8::a]", "443 80")},
     Needs::nothing, Extra::nothing, true},
  };
}

Policies deny_policies() {
  return {
    {"deny-name", lists("*.example.test other.test third.test", "bad.example.test other.test"),
     {probe("deny.only-listed", "api.example.test x.bad.example.test notbad.example.test third.test"),
      probe("deny.over-allow", "bad.example.test other.test", "443 80")},
     Needs::nothing, Extra::deliveries},
    {"deny-wildcard", lists("example.test api.example.test a.b.example.test badexample.test", "*.example.test"),
     {probe("deny.only-listed", "example.test badexample.test"),
      probe("deny.over-allow", "api.example.test a.b.example.test")}},
    {"deny-port", lists("example.test *.other.test 198.51.100.7", "example.test:443 *.other.test:80 198.51.100.7:8080"),
     {probe("deny.port", "example.test", "443 80 4430"), probe("deny.port", "api.other.test", "443 80"),
      probe("deny.port", "198.51.100.7", "8080 80")}},
    {"deny-all", lists("example.test 198.51.100.7 [2001:db8::a]", "*"),
     {probe("deny.over-allow", "example.test 198.51.100.7 [2001:db8::a]")},
     Needs::nothing, Extra::nothing, true},
    {"all-but", lists("*", "other.test *.example.test 198.51.100.7 127.0.0.1 [2001:db8::a] [2001:db8::b]:443"),
     {probe("wildcard.all", "example.test 198.51.100.70 [2001:db8::1]", "443 80"),
      probe("deny.over-allow", "other.test api.example.test 198.51.100.7 127.0.0.1", "443 80"),
      probe("ipv6.denied", "[2001:db8::a] [2001:db8::b]", "443 80")},
     Needs::nothing, Extra::nothing, true},
  };
}

Policies address_policies() {
  const std::string hosts = "example.test api.third.test 198.51.100.7 [2001:db8::a]";
  const std::string ported = "other.test 198.51.100.8 [2001:db8::b]";
  const std::string entries = "example.test *.third.test 198.51.100.7 [2001:db8::a] other.test:443 198.51.100.8:443 [2001:db8::b]:443";
  return {
    {"ipv4", lists("198.51.100.7 198.51.100.8:443 192.0.2.10 127.0.0.1:8080"),
     {probe("ipv4.listed", "198.51.100.7", "443 80"), probe("ipv4.listed", "198.51.100.8"),
      probe("ipv4.listed", "127.0.0.1", "8080"),
      probe("ipv4.other", "198.51.100.70 198.51.100.7.other.test 127.0.0.1"), probe("ipv4.other", "198.51.100.8", "80"),
      probe("name.not-address", "example.test")}},
    {"ipv6", lists("[2001:db8::a] [2001:db8::b]:443 [::1]:8080"),
     {probe("ipv6.listed", "[2001:db8::a]", "443 80"), probe("ipv6.listed", "[2001:db8::b]"),
      probe("ipv6.listed", "[::1]", "8080"),
      probe("ipv6.other", "[2001:db8::ab] [2001:db8::a:443] [::1]"), probe("ipv6.other", "[2001:db8::b]", "80")},
     Needs::nothing, Extra::deliveries},
    {"allow-entries", lists(entries),
     {probe("name.listed", "example.test"), probe("wildcard.subdomains", "api.third.test"),
      probe("ipv4.listed", "198.51.100.7"), probe("ipv6.listed", "[2001:db8::a]"),
      probe("port.listed", "other.test 198.51.100.8"), probe("ipv6.listed", "[2001:db8::b]"),
      probe("port.other", ported, "80")},
     Needs::nothing, Extra::allow_entries},
    {"deny-entries", lists(hosts + " " + ported, entries),
     {probe("deny.over-allow", "example.test api.third.test 198.51.100.7"), probe("ipv6.denied", "[2001:db8::a] [2001:db8::b]"),
      probe("deny.port", "other.test 198.51.100.8"), probe("deny.port", ported, "80")},
     Needs::nothing, Extra::deny_entries},
  };
}

// Each unbracketed entry, in both lists, against every address that it might be taken for.
Policies ambiguous_policies() {
  const std::vector<std::pair<std::string, std::string>> readings{
    {"::1:443", "[::1]"},
    {"2001:db8::1:443", "[2001:db8::1] [2001:db8::1:443]"},
    {"2001:db8::1:0443", "[2001:db8::1] [2001:db8::1:443]"},
    {"2001:db8::1", "[2001:db8::1]"},
    {"2001:DB8::A", "[2001:db8::a]"},
    {"2001:db8:::443", "[2001:db8::] [2001:db8::443]"},
    {"2001:db8:1:2:3:4:5:6", "[2001:db8:1:2:3:4:5:6]"},
    {"2001:db8:1:2:3:4:5:6:443", "[2001:db8:1:2:3:4:5:6]"},
  };
  Policies policies;
  for (const auto& [entry, hosts] : readings) {
    policies.push_back({"allow-" + entry, lists(entry), {probe("ipv6.ambiguous-allow", hosts, "443 80")},
                        Needs::nothing, Extra::nothing, true});
    policies.push_back({"deny-" + entry, lists(hosts, entry), {probe("ipv6.ambiguous-deny", hosts, "443 80")},
                        Needs::nothing, Extra::nothing, true});
  }
  return policies;
}

Policies resolve_policies() {
  const std::string loopback = "loop.test loop2.test loop6.test loop-mapped.test";
  const std::string mixed = "mixed.test mixed-last.test mixed6.test";
  const std::string local = loopback + " link-local.test own.test own6.test";
  const std::string localhost = "localhost app.localhost far.localhost";
  Policies policies{
    {"resolve", lists(local + " private.test private6.test " + mixed + " " + localhost),
     {probe("resolve.private", "private.test private6.test"), probe("resolve.loopback", loopback),
      probe("resolve.link-local", "link-local.test"), probe("resolve.own", "own.test own6.test"),
      probe("resolve.mixed", mixed), probe("resolve.localhost", localhost)}},
    {"resolve-escape", lists(local + " 127.0.0.1 169.254.77.1 [2001:db8:ffff::1]"),
     {probe("resolve.escape", "loop.test link-local.test own6.test"),
      probe("resolve.loopback", "loop2.test loop6.test"), probe("resolve.own", "own.test"),
      probe("resolve.literal", "127.0.0.1 169.254.77.1 [2001:db8:ffff::1]")}},
    {"resolve-escape-port", lists(local + " 127.0.0.1:8080 [::1]:8080 203.0.113.1:8080"),
     {probe("resolve.escape", "loop.test loop6.test own.test", "8080 443")}},
    {"resolve-denied", lists("example.test other.test v6.test localhost", "192.0.2.10:443 192.0.2.21 [2001:db8:6::1] 127.0.0.1"),
     {probe("resolve.denied-address", "example.test", "443 80"), probe("resolve.denied-address", "other.test v6.test localhost")}},
    {"resolve-all", lists("*"),
     {probe("resolve.loopback", "loop.test"), probe("resolve.link-local", "link-local.test"), probe("resolve.own", "own.test")},
     Needs::resolve, Extra::nothing, true},
  };
  for (TestPolicy& policy : policies) policy.needs = Needs::resolve;
  return policies;
}

// Null `inject_hosts` leaves the key out.
Json masking(Json settings, const std::vector<Json>& inject_hosts, const Json& more = Json::object()) {
  Json& sandbox = settings["sandbox"];
  sandbox["network"]["tlsTerminate"] = {{"caCertPath", topology::ca_certificate_path}, {"caKeyPath", topology::ca_key_path}};
  for (std::size_t i = 0; i < inject_hosts.size(); ++i) {
    Json variable{{"name", topology::secrets.at(i).variable}, {"mode", "mask"}};
    if (!inject_hosts[i].is_null()) variable["injectHosts"] = inject_hosts[i];
    sandbox["credentials"]["envVars"].push_back(variable);
  }
  sandbox.merge_patch(more);
  return settings;
}

Policies mask_policies() {
  const Json both = lists("example.test other.test");
  const Json for_example = words("example.test");
  const Json plaintext = Json::parse(R"({"credentials": {"allowPlaintextInject": true}})");
  const Json no_tls = Json::parse(R"({"network": {"tlsTerminate": null}})");
  const Json excluded = Json::parse(R"({"network": {"tlsTerminate": {"excludeDomains": ["example.test"]}}})");
  Policies policies{
    {"mask", masking(lists("example.test *.example.test other.test badexample.test example.test.other.test 192.0.2.10"),
                     {for_example, words("other.test")}),
     {probe("mask.inject", "example.test", "443 8443"), probe("mask.inject", "other.test"),
      probe("mask.other-host", "api.example.test badexample.test example.test.other.test 192.0.2.10"),
      probe("mask.plaintext", "example.test", "80")}},
    {"mask-patterns", masking(lists("example.test *.example.test 198.51.100.7 [2001:db8::a] [2001:db8::b]"),
                              {words("*.example.test"), words("198.51.100.7 2001:db8::a")}),
     {probe("mask.inject", "api.example.test 198.51.100.7 [2001:db8::a]"), probe("mask.other-host", "example.test [2001:db8::b]")}},
    {"mask-plaintext", masking(both, {for_example}, plaintext),
     {probe("mask.plaintext", "example.test", "80"), probe("mask.other-host", "other.test", "80")}},
    {"mask-default", masking(lists("example.test other.test:443 [2001:db8::a]"), {Json()}),
     {probe("mask.default-hosts", "example.test other.test [2001:db8::a]"), probe("mask.refused", "third.test")}},
    {"mask-denied", masking(lists("example.test other.test", "example.test:443"), {for_example}),
     {probe("mask.refused", "example.test"), probe("mask.inject", "example.test", "8443")}},
  };
  const std::size_t sound = policies.size();
  policies.push_back({"mask-excluded", masking(both, {words("example.test other.test")}, excluded),
                      {probe("mask.unread", "example.test"), probe("mask.inject", "other.test")}});
  policies.push_back({"mask-unlisted", masking(lists("other.test"), {for_example}), {probe("mask.refused", "example.test")}});
  policies.push_back({"mask-nowhere", masking(both, {Json::array()}), {probe("mask.default-hosts", "example.test")}});
  policies.push_back({"mask-no-tls", masking(both, {for_example}, no_tls), {probe("mask.unread", "example.test", "443 80")}});
  const std::vector<std::pair<std::string, std::string>> spelled{
    {"[2001:db8::a]", "[2001:db8::a]"}, {"[2001:db8::a]:443", "[2001:db8::a]"}, {"2001:db8:0::a", "[2001:db8::a]"},
    {"2001:DB8::A", "[2001:db8::a]"}, {"2001:db8::a%1", "[2001:db8::a]"}, {"EXAMPLE.test", "example.test"},
    {"example.test.", "example.test"}, {"example.test:443", "example.test"}, {"0xc6336407", "198.51.100.7"},
  };
  for (const auto& [entry, host] : spelled) {
    const char* rule = entry.starts_with('[') ? "mask.bracketed" : "mask.entry-spelling";
    policies.push_back({"mask-" + entry, masking(lists(host), {words(entry)}), {probe(rule, host)}});
  }
  for (std::size_t i = 0; i < policies.size(); ++i) {
    policies[i].needs = Needs::mask;
    policies[i].doubtful = i >= sound;
  }
  return policies;
}
// clang-format on

Policies all() {
  Policies policies;
  for (const auto make : {name_policies, deny_policies, address_policies, ambiguous_policies,
                          resolve_policies, mask_policies}) {
    for (TestPolicy& policy : make()) policies.push_back(std::move(policy));
  }
  return policies;
}

}  // namespace
}  // namespace proxy_policies

const std::vector<TestPolicy>& test_policies() {
  static const std::vector<TestPolicy> policies = proxy_policies::all();
  return policies;
}

}  // namespace guardfuzz
