// Masks whose secret can never be sent, or goes further than its owner chose.

#include <algorithm>
#include <format>
#include <unordered_map>

#include "oracle/lint/context.hpp"
#include "oracle/settings/entry_diagnosis.hpp"

namespace guardfuzz::lint {
namespace {

// For each wildcard, an allow entry in force that lies under it.
struct AllowedUnder {
  std::unordered_map<std::string, const DomainEntry*> any;
  std::unordered_map<std::string, const DomainEntry*> added_by_repository;

  explicit AllowedUnder(const NetworkPolicy& network) {
    std::vector<const DomainEntry*> in_force;
    PatternIndex trusted;
    for (const auto& entry : network.entries()) {
      if (entry.list == ListKind::deny || entry.dropped_by != nullptr || entry.patterns.empty()) continue;
      const auto& pattern = entry.patterns.front();
      if (network.denied().find_covering(pattern.host, pattern.port)) continue;
      in_force.push_back(&entry);
      if (!is_repository(entry.origin.scope())) trusted.add(pattern, 0);
    }
    for (const auto* const entry : in_force) {
      const auto& [host, port] = entry->patterns.front();
      const bool added = !trusted.find_covering(host, port);
      const auto note = [&](const std::string& wildcard) {
        any.emplace(wildcard, entry);
        if (added) added_by_repository.emplace(wildcard, entry);
      };
      note("*");
      for (auto dot = host.find('.'); dot != std::string::npos; dot = host.find('.', dot + 1))
        note("*" + host.substr(dot));
    }
  }
};

void report_leak(Context& context, const AllowedUnder& allowed, const Setting& place,
                 const std::string& wildcard) {
  const auto added = allowed.added_by_repository.find(wildcard);
  if (added == allowed.added_by_repository.end()) return;
  const auto& entry = *added->second;
  context.report(Severity::error, place, {"mask-reaches-repository-host", entry_subject(entry.text)},
                 std::format("The real value is sent to hosts that a repository allows, such as {} at {}.",
                             shown_entry(entry.text), entry.origin.where()),
                 "Name each host that needs it in injectHosts.");
}

void check_inject_host(Context& context, const AllowedUnder& allowed, const Setting& item) {
  const auto pattern = read_inject_entry(item.text());
  if (!pattern) return;
  const auto& network = context.network;
  const auto unreachable = [&](const std::string& why, std::string advice) {
    context.report(Severity::warning, item, {"inject-host-unreachable", entry_subject(item.text())},
                   std::format("{} {}.", shown_entry(item.text()), why), std::move(advice));
  };
  if (const auto id = network.denied().find_covering(pattern->host, 0)) {
    unreachable(std::format("never gets the credential: {} denies it", network.entries()[*id].origin.where()),
                "Remove one of the two.");
  } else if (!network.allowed().find_covering(pattern->host, PatternIndex::some_port) &&
             !allowed.any.contains(pattern->host)) {
    const bool closed = network.strict() != nullptr || network.managed_only() != nullptr;
    unreachable(closed ? "never gets the credential: no allow entry covers it"
                       : "is in no allow list, so it gets the credential only if a prompt or the mode lets "
                         "the connection through",
                std::format("Add \"{}\" to allowedDomains.", pattern->text()));
  } else if (!context.credentials.injects_plaintext() &&
             context.credentials.tls_exclusions().find_covering(pattern->host, 0)) {
    unreachable("never gets the credential: tlsTerminate.excludeDomains lists it",
                "Remove it from excludeDomains.");
  } else if (pattern->is_wildcard()) {
    report_leak(context, allowed, item, pattern->host);
  }
}

void check_masked_file(Context& context, const Credential& mask) {
  const auto path = context.paths.resolve(mask.name, mask.origin.scope());
  if (const auto location = context.paths.hidden_location(path); location && *location != path) {
    context.report(
        Severity::note, mask.origin, "mask-opens-folder",
        std::format("With a masked file in it, {} is no longer hidden by default.", location->string()),
        "Deny the other files in it by name.");
  }
}

void check_mask(Context& context, const AllowedUnder& allowed, const Credential& mask) {
  const auto never = [&](const Setting& place, std::string_view why, std::string advice) {
    context.report(Severity::warning, place, "mask-never-injects",
                   std::format("The real value is never sent. {}", why), std::move(advice));
  };
  if (!mask.shows_placeholder())
    return never(mask.origin, mask.denied_because, "Use \"deny\", or mask one thing that nothing denies.");
  if (mask.is_file) check_masked_file(context, mask);
  const auto hosts = mask.origin.find("/injectHosts");
  if (!context.credentials.terminates_tls() && !context.credentials.injects_plaintext()) {
    never(mask.origin, "The proxy cannot replace the placeholder without TLS termination.",
          R"(Add "tlsTerminate": {} to sandbox.network in user or managed settings.)");
  } else if (hosts && hosts->value->empty()) {
    never(*hosts, "injectHosts is empty.", "List the hosts that need it, or use \"deny\".");
  } else if (hosts) {
    for (const auto& item : hosts->items("")) check_inject_host(context, allowed, item);
  } else if (allowed.any.empty()) {
    never(mask.origin, "It has no injectHosts, and no host is allowed.",
          "Add the host to allowedDomains and injectHosts.");
  } else {
    report_leak(context, allowed, mask.origin, "*");
    context.report(Severity::note, mask.origin, "mask-without-inject-hosts",
                   "Without injectHosts the real value is sent to every allowed host.",
                   "Name each host that needs it in injectHosts.");
  }
}

}  // namespace

void check_masks(Context& context) {
  const auto& credentials = context.credentials.credentials();
  if (std::ranges::none_of(credentials, &Credential::masked)) return;
  const AllowedUnder allowed(context.network);
  for (const auto& credential : credentials) {
    if (credential.masked) check_mask(context, allowed, credential);
  }
}

}  // namespace guardfuzz::lint
