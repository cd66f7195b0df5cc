#include <arpa/inet.h>

#include <algorithm>

#include "oracle/host/entry.hpp"
#include "oracle/text.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

std::optional<Address> address_by_libc(const std::string& text) {
  if (text.contains('\0')) return std::nullopt;
  in_addr ipv4{};
  Address::Bytes ipv6{};
  if (inet_pton(AF_INET, text.c_str(), &ipv4) == 1) return Address(ntohl(ipv4.s_addr));
  if (inet_pton(AF_INET6, text.c_str(), ipv6.data()) == 1) return Address(ipv6);
  return std::nullopt;
}

void check_address(const std::string& text) {
  const auto address = Address::parse(text);
  require(address == address_by_libc(text), "inet_pton reads the same address");
  if (!address) return;
  require(address_by_libc(address->text()) == address, "an address prints as itself");
  require(address->is_in(*address, address->is_ipv4() ? 32 : 128), "an address is in its own network");
  const auto inner = address->embedded_ipv4();
  require(!inner || inner->is_ipv4(), "an embedded address is IPv4");
}

void check_patterns(const std::vector<HostPattern>& patterns, ListKind list,
                    const std::optional<Host>& host) {
  PatternIndex index;
  for (const auto& pattern : patterns) {
    require(read_entry(pattern.text(), list) == std::vector{pattern}, "a pattern's text means that pattern");
    require(!pattern.describe().empty(), "a pattern has a description");
    index.add(pattern, 0);
    require(index.find_covering(pattern.host, pattern.port).has_value(), "a pattern covers itself");
  }
  if (!host) return;
  for (const Port port : {Port{1}, Port{443}}) {
    const bool matches =
        std::ranges::any_of(patterns, [&](const auto& one) { return one.matches(*host, port); });
    require(index.find(*host, port).has_value() == matches, "the index agrees with the patterns");
  }
}

}  // namespace

// An entry, and on the next line a destination.
void host_entry(std::string_view input) {
  const auto entry = take_line(input);
  check_address(entry);
  const auto host = read_destination(input);
  if (host) {
    const auto again = read_destination(host->bracketed());
    require(again && again->text == host->text, "a canonical host stays as it is");
  }
  const auto allowed = read_entry(entry, ListKind::allow), denied = read_entry(entry, ListKind::deny);
  check_patterns(allowed, ListKind::allow, host);
  check_patterns(denied, ListKind::deny, host);
  require(allowed.size() <= 1, "an allow entry has one reading at most");
  require(denied.size() <= (is_ambiguous_entry(entry) ? 2 : 1), "only an ambiguous entry has two readings");
  require(read_entry(to_upper(entry), ListKind::deny) == denied, "letter case does not matter");
  const auto older = read_entry(entry, ListKind::allow, EntrySyntax::ports);
  require(entry.contains(":") || entry.starts_with('[') || older == allowed,
          "a plain name always meant the same");
  const auto inject = read_inject_entry(entry);
  require(!inject || inject->port == 0, "an injectHosts entry has no port");
}

}  // namespace guardfuzz::fuzzing
