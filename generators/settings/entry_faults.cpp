// Spellings of hosts, crossed with the lists that hold them.
#include <array>

#include "generators/settings/faults.hpp"

namespace guardfuzz {
namespace entry_fault_table {

struct Spelling {
  const char* kind;
  const char* clean;
  const char* faulty;
};

struct List {
  const char* name;
  const char* text;
};

constexpr std::array<List, 4> lists{{
    {"allowedDomains", R"({"sandbox": {"enabled": true, "network": {"allowedDomains": ["@"]}}})"},
    {"deniedDomains", R"({"sandbox": {"enabled": true, "network": {"deniedDomains": ["@"]}}})"},
    {"webfetch-allow",
     R"j({"sandbox": {"enabled": true}, "permissions": {"allow": ["WebFetch(domain:@)"]}})j"},
    {"webfetch-deny", R"j({"sandbox": {"enabled": true}, "permissions": {"deny": ["WebFetch(domain:@)"]}})j"},
}};

constexpr std::array<Spelling, 6> ipv6_spellings{{
    {"ipv6-bare", "[<v6>]", "<v6>"},
    {"ipv6-bare-with-port", "[<v6>]:<port>", "<v6>:<port>"},
    {"ipv6-bare-in-full", "[2001:db8:1:2:3:4:5:6]", "2001:db8:1:2:3:4:5:6"},
    {"ipv6-port-leading-zero", "[<v6>]:<port>", "[<v6>]:0<port>"},
    {"ipv6-bracket-open", "[<v6>]", "[<v6>"},
    {"ipv6-wildcard", "[<v6>]", "[2001:db8::*]"},
}};

constexpr std::array<Spelling, 12> other_spellings{{
    {"url-as-host", "<host>", "https://<host>"},
    {"host-with-path", "<host>", "<host>/upload"},
    {"host-with-space", "<host>", " <host>"},
    {"hosts-in-one-entry", "<host>", "<host>,<other>"},
    {"address-range", "<v4>", "192.0.2.0/24"},
    {"address-wildcard", "<v4>", "192.0.2.*"},
    {"ipv4-hex", "192.0.2.10", "0xc000020a"},
    {"wildcard-inside", "*.<host>", "api-*.<host>"},
    {"leading-dot", "*.<host>", ".<host>"},
    {"port-out-of-range", "<host>:65535", "<host>:65536"},
    {"port-wildcard", "<host>", "<host>:*"},
    {"name-not-ascii", "xn--bcher-kva.test", "b\u00FCcher.test"},
}};

constexpr std::array<Spelling, 6> inject_spellings{{
    {"inject-ipv6-bracketed", "<v6>", "[<v6>]"},
    {"inject-ipv6-uncompressed", "2001:db8::1:1", "2001:db8:0:0:0:0:1:1"},
    {"inject-ipv6-zone", "<v6>", "<v6>%eth0"},
    {"inject-with-port", "<host>", "<host>:443"},
    {"inject-final-dot", "<host>", "<host>."},
    {"inject-url", "<host>", "https://<host>"},
}};

constexpr auto inject_text =
    R"({"sandbox": {"enabled": true, "network": {"tlsTerminate": {}, "allowedDomains": ["<host>", "[<v6>]", )"
    R"("[2001:db8::1:1]"]}, "credentials": {"envVars": [{"name": "API_TOKEN", "mode": "mask", "injectHosts": ["@"]}]}}})";

}  // namespace entry_fault_table

std::vector<SettingsFault> entry_faults() {
  using namespace entry_fault_table;
  using enum Scope;
  std::vector<SettingsFault> rows;
  const auto add = [&](const Spelling& spelling, const List& list, std::vector<Scope> scopes) {
    rows.push_back(
        {"entry", spelling.kind, list.name, std::move(scopes), list.text, spelling.clean, spelling.faulty});
  };
  for (const auto& spelling : ipv6_spellings) {
    for (const auto& list : lists) add(spelling, list, {project, local, user, flag, managed});
  }
  for (const auto& spelling : other_spellings) {
    for (const auto& list : {lists[0], lists[1]}) add(spelling, list, {project});
  }
  add({"allow-final-dot", "<host>", "<host>."}, lists[0], {project});
  for (const auto& spelling : inject_spellings)
    add(spelling, {"injectHosts", inject_text}, {user, flag, managed});
  return rows;
}

}  // namespace guardfuzz
