#include "oracle/settings/network.hpp"

#include <algorithm>
#include <array>

#include "oracle/settings/permission_rule.hpp"

namespace guardfuzz {
namespace network_rules {

constexpr std::string_view loopback = "a loopback address";

std::unique_ptr<const Setting> boxed(const std::optional<Setting>& setting) {
  return setting ? std::make_unique<const Setting>(*setting) : nullptr;
}

std::string_view special_range(const Address& address) {
  struct Range {
    std::string_view network;
    unsigned bits;
    std::string_view what;
  };
  constexpr std::array<Range, 9> ranges{{{"127.0.0.0", 8, loopback},
                                         {"::1", 128, loopback},
                                         {"169.254.0.0", 16, "a link-local address"},
                                         {"fe80::", 10, "a link-local address"},
                                         {"0.0.0.0", 8, "an unspecified address"},
                                         {"::", 128, "an unspecified address"},
                                         {"224.0.0.0", 4, "a multicast address"},
                                         {"ff00::", 8, "a multicast address"},
                                         {"255.255.255.255", 32, "the broadcast address"}}};
  for (const auto& range : ranges) {
    if (address.is_in(*Address::parse(range.network), range.bits)) return range.what;
  }
  return {};
}

// The host as a prompt shows it: as written, without brackets or a final dot.
std::string_view shown(std::string_view written) {
  written = without_brackets(written);
  return written.ends_with('.') ? written.substr(0, written.size() - 1) : written;
}

}  // namespace network_rules

std::string_view name_of(Decision decision) {
  constexpr std::array<std::string_view, 3> names{"allow", "deny", "ask"};
  return names.at(static_cast<std::size_t>(decision));
}

std::vector<DomainEntry> domain_entries(const Setting& file, const ClientModel& client) {
  std::vector<DomainEntry> entries;
  for (const auto list : {ListKind::deny, ListKind::allow}) {
    const bool allows = list == ListKind::allow;
    const auto add = [&](Setting& origin, const std::string& text, bool from_rule) {
      entries.push_back(
          {std::move(origin), list, text, from_rule, read_entry(text, list, client.version.entry_syntax())});
    };
    for (auto& item :
         file.items(allows ? "/sandbox/network/allowedDomains" : "/sandbox/network/deniedDomains")) {
      add(item, item.text(), false);
    }
    for (auto& item : file.items(allows ? "/permissions/allow" : "/permissions/deny")) {
      if (const auto domain = read_permission_rule(item.text(), allows).domain()) add(item, *domain, true);
    }
  }
  return entries;
}

NetworkPolicy::NetworkPolicy(const Settings& settings)
    : version_(settings.client().version),
      managed_only_(network_rules::boxed(settings.switched_on("/sandbox/network/allowManagedDomainsOnly"))),
      requirement_(network_rules::boxed(settings.sandbox_requirement())) {
  // Once one scope is strict, no other can undo it.
  for (const auto& strict : settings.all("/sandbox/network/strictAllowlist")) {
    if (*strict.value == true) strict_ = network_rules::boxed(strict);
  }
  for (const auto& file : settings.all("")) {
    std::ranges::move(domain_entries(file, settings.client()), std::back_inserter(entries_));
  }
  for (std::size_t id = 0; id < entries_.size(); ++id) {
    auto& entry = entries_[id];
    entry.dropped_by = dropper_of(entry);
    if (entry.dropped_by != nullptr) continue;
    for (const auto& pattern : entry.patterns)
      (entry.list == ListKind::allow ? allowed_ : denied_).add(pattern, id);
  }
}

const Setting* NetworkPolicy::dropper_of(const DomainEntry& entry) const {
  if (entry.list == ListKind::deny || entry.origin.scope() == Scope::managed) return nullptr;
  if (managed_only_ || !is_repository(entry.origin.scope())) return managed_only();
  if (version_ < since::repository_hosts_dropped) return nullptr;
  return strict_ ? strict() : requirement_.get();
}

Ruling NetworkPolicy::decide(const Connection& connection) const {
  using enum Ruling::Reason;
  auto host = read_destination(connection.host);
  if (!host) return {};
  if (version_ < since::mapped_ipv4 && connection.host.contains(":")) host->text = host->address->ipv6_text();
  if (const auto id = denied_.find(*host, connection.port)) {
    return {Decision::deny, deny_entry, std::move(*host), &entries_[*id]};
  }
  if (const auto id = allowed_.find(*host, connection.port)) {
    return {Decision::allow, allow_entry, std::move(*host), &entries_[*id]};
  }
  const auto reason = judge_unlisted(connection, *host);
  auto decision = reason == unlisted ? Decision::ask : Decision::deny;
  if (reason == command_host || reason == bypass_mode) decision = Decision::allow;
  return {decision, reason, std::move(*host)};
}

Ruling::Reason NetworkPolicy::judge_unlisted(const Connection& connection, const Host& host) const {
  using Reason = Ruling::Reason;
  if (managed_only_) return Reason::managed_only;
  if (strict_) return Reason::strict;
  if (connection.mode == PermissionMode::bypass) return Reason::bypass_mode;
  if (connection.mode == PermissionMode::automatic && takes_command_hosts()) {
    for (const auto& entry : connection.command_hosts) {
      for (const auto& pattern : read_entry(entry, ListKind::allow)) {
        if (pattern.matches(host, connection.port)) return Reason::command_host;
      }
    }
  }
  if (connection.mode == PermissionMode::dont_ask || !connection.can_prompt) return Reason::cannot_prompt;
  const bool disguised = host.address && !Address::parse(network_rules::shown(connection.host));
  return disguised && version_ >= since::disguised_ipv4_refused ? Reason::disguised_ipv4 : Reason::unlisted;
}

std::optional<AddressRefusal> NetworkPolicy::refuses(const Host& name, Port port, const Address& resolved,
                                                     const std::vector<Address>& own_addresses) const {
  using network_rules::special_range;
  if (name.address || version_ < since::resolved_address_check) return std::nullopt;
  const std::array forms{resolved, resolved.embedded_ipv4().value_or(resolved)};
  for (const auto& form : forms) {
    if (const auto id = denied_.find_exact(form.text(), port))
      return {{"a deny-listed address", &entries_[*id]}};
  }
  if (allowed_.find_exact(resolved.text(), port)) return std::nullopt;
  if (name.text == "localhost" || name.text.ends_with(".localhost")) {
    if (special_range(resolved) == network_rules::loopback) return std::nullopt;
    return {{"a non-loopback address"}};
  }
  for (const auto& form : forms) {
    if (const auto what = special_range(form); !what.empty()) return {{what}};
    if (std::ranges::contains(own_addresses, form)) return {{"one of this host's addresses"}};
  }
  return std::nullopt;
}

NetworkPolicy::SavedRule NetworkPolicy::saved_rule(std::string_view host) const {
  std::string domain(network_rules::shown(host));
  if (domain.contains(":") && version_ >= since::bracketed_ipv6) domain = "[" + domain + "]";
  return {"WebFetch(domain:" + domain + ")", requirement_ ? Scope::user : Scope::local};
}

}  // namespace guardfuzz
