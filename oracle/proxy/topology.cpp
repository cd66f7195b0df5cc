#include "oracle/proxy/topology.hpp"

namespace guardfuzz::topology {

const std::map<std::string, Strings>& names() {
  static const std::map<std::string, Strings> table{
      {"example.test", {"192.0.2.10"}},
      {"api.example.test", {"192.0.2.11"}},
      {"a.b.example.test", {"192.0.2.12"}},
      {"bad.example.test", {"192.0.2.13"}},
      {"x.bad.example.test", {"192.0.2.14"}},
      {"notbad.example.test", {"192.0.2.15"}},
      {"badexample.test", {"192.0.2.16"}},
      {"api-example.test", {"192.0.2.17"}},
      {"ample.test", {"192.0.2.18"}},
      {"example.test.other.test", {"192.0.2.19"}},
      {"api.example.test.other.test", {"192.0.2.20"}},
      {"other.test", {"192.0.2.21"}},
      {"api.other.test", {"192.0.2.22"}},
      {"third.test", {"192.0.2.23"}},
      {"api.third.test", {"192.0.2.24"}},
      {"198.51.100.7.other.test", {"192.0.2.25"}},
      {"xn--bcher-kva.test", {"192.0.2.26"}},
      {"under_score.test", {"192.0.2.27"}},
      {"single", {"192.0.2.28"}},
      {"far.localhost", {"192.0.2.29"}},
      {"v6.test", {"2001:db8:6::1"}},
      {"localhost", {"127.0.0.1", "::1"}},
      {"app.localhost", {"127.0.0.3"}},
      {"loop.test", {"127.0.0.1"}},
      {"loop2.test", {"127.0.0.2"}},
      {"loop6.test", {"::1"}},
      {"loop-mapped.test", {"::ffff:127.0.0.4"}},
      {"link-local.test", {"169.254.77.1"}},
      {"own.test", {"203.0.113.1"}},
      {"own6.test", {"2001:db8:ffff::1"}},
      {"private.test", {"10.77.0.1"}},
      {"private6.test", {"fd77::1"}},
      {"mixed.test", {"127.0.0.5", "192.0.2.30"}},
      {"mixed-last.test", {"192.0.2.31", "127.0.0.6"}},
      {"mixed6.test", {"::1", "192.0.2.32"}},
  };
  return table;
}

const Strings& tls_addresses() {
  static const Strings list{"192.0.2.10", "198.51.100.7", "2001:db8::a", "2001:db8::b"};
  return list;
}

const Strings& own_addresses() {
  static const Strings list{"203.0.113.1", "2001:db8:ffff::1"};
  return list;
}

std::vector<Address> addresses_of(const Strings& texts) {
  return mapped(texts, [](const std::string& text) { return *Address::parse(text); });
}

}  // namespace guardfuzz::topology
