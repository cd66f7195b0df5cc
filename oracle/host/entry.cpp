#include "oracle/host/entry.hpp"

#include <algorithm>

#include "oracle/text.hpp"

namespace guardfuzz {
namespace entry_reading {

using Patterns = std::vector<HostPattern>;
constexpr auto none = std::string_view::npos;

// JavaScript lowers the Kelvin sign to an ASCII letter, and no other character.
std::string lowered(std::string_view text) { return to_lower(replace_all(text, "\u212A", "k")); }

std::string_view without_zone(std::string_view host) { return host.substr(0, host.find('%')); }

std::optional<Port> strict_port(std::string_view digits) {
  return digits.starts_with('0') ? std::nullopt : parse_port(digits);
}

std::optional<Address> ipv6_of(std::string_view host) {
  host = without_zone(host);
  return host.contains(":") ? Address::parse(host) : std::nullopt;
}

bool can_match(std::string_view host) {
  if (host.starts_with("*.")) return host.size() <= longest_destination && is_plain_name(host.substr(2));
  const auto destination = read_destination(host);
  return host == "*" || (destination && destination->text == host);
}

void add(Patterns& patterns, std::string host, Port port) {
  if (!can_match(host)) return;
  HostPattern pattern{std::move(host), port};
  if (std::ranges::find(patterns, pattern) == patterns.end()) patterns.push_back(std::move(pattern));
}

// Inside brackets anything is read as the start of a URL, so user-info, a port and a path fall away.
std::string canonical(std::string_view inner) {
  if (const auto address = ipv6_of(inner)) return address->text();
  const auto endpoint = url_endpoint("http://" + std::string(without_zone(inner)));
  return endpoint ? endpoint->host.text : "";
}

// Only one run of dots goes: the one before the port, or else the one at the end.
std::string without_final_dots(std::string_view entry) {
  const auto colon = entry.rfind(':');
  const bool has_port = colon != none && entry.find_first_not_of("0123456789", colon + 1) == none;
  const auto end = has_port ? colon : entry.size();
  const auto last = entry.substr(0, end).find_last_not_of('.');
  if (last == none || entry[last] == '*') return std::string(entry);
  return std::string(entry.substr(0, last + 1)).append(entry.substr(end));
}

void read_plain(Patterns& patterns, std::string_view entry) {
  const auto colon = entry.rfind(':');
  const auto port = colon == none ? std::nullopt : strict_port(entry.substr(colon + 1));
  add(patterns, lowered(port ? entry.substr(0, colon) : entry), port.value_or(0));
}

void read_bracketed(Patterns& patterns, std::string_view entry, ListKind list) {
  const auto close = entry.find(']');
  if (close == none) return;
  const auto inner = entry.substr(1, close - 1);
  const auto rest = entry.substr(close + 1);
  const auto port = rest.starts_with(':') ? strict_port(rest.substr(1)) : std::nullopt;
  if (!rest.empty() && !port) return;
  auto host = canonical(inner);
  const bool as_written = ipv6_of(inner) || (host == lowered(without_zone(inner)) && !host.starts_with('*'));
  if (list == ListKind::deny || as_written) add(patterns, std::move(host), port.value_or(0));
}

void read_ambiguous(Patterns& patterns, std::string_view entry, ListKind list) {
  const auto colon = entry.rfind(':');
  const auto head = entry.substr(0, colon);
  const auto digits = entry.substr(colon + 1);
  // In 2001:db8::1 the last colon is half of "::", so it cannot start a port.
  const bool splits_gap = head.ends_with(':') && !head.ends_with("::");
  const auto port = splits_gap ? std::nullopt : parse_port(digits);
  if (list == ListKind::allow) {
    const auto address = ipv6_of(port ? head : entry);
    if (address && (!port || strict_port(digits))) add(patterns, address->text(), port.value_or(0));
    return;
  }
  if (port && !head.contains("@")) add(patterns, canonical(head), *port);
  add(patterns, canonical(entry.substr(0, entry.find_last_not_of('.') + 1)), 0);
}

}  // namespace entry_reading

bool is_ambiguous_entry(std::string_view entry) {
  return !entry.starts_with('[') && entry.find(':') != entry.rfind(':');
}

std::vector<HostPattern> read_entry(std::string_view entry, ListKind list, EntrySyntax syntax) {
  using namespace entry_reading;
  Patterns patterns;
  if (syntax == EntrySyntax::hosts_only) {
    add(patterns, lowered(entry), 0);
  } else if (syntax == EntrySyntax::ports) {
    read_plain(patterns, entry);
  } else if (entry.starts_with('[')) {
    read_bracketed(patterns, entry, list);
  } else if (is_ambiguous_entry(entry)) {
    read_ambiguous(patterns, entry, list);
  } else {
    read_plain(patterns, list == ListKind::deny ? without_final_dots(entry) : entry);
  }
  if (syntax == EntrySyntax::early_brackets && entry.find(':') != entry.rfind(':')) {
    if (entry.contains("%")) return {};
    for (auto& pattern : patterns) {
      if (const auto address = Address::parse(pattern.host)) pattern.host = address->ipv6_text();
    }
  }
  return patterns;
}

std::optional<HostPattern> read_inject_entry(std::string_view entry) {
  auto patterns = read_entry(entry, ListKind::allow, EntrySyntax::hosts_only);
  return patterns.empty() ? std::nullopt : std::optional(std::move(patterns.front()));
}

}  // namespace guardfuzz
