#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/host/entry.hpp"
#include "oracle/settings/settings.hpp"

namespace guardfuzz {

enum class Decision { allow, deny, ask };
enum class PermissionMode { manual, accept_edits, plan, automatic, dont_ask, bypass };

std::string_view name_of(Decision decision);
std::string_view name_of(PermissionMode mode);
// The client's names, in any letter case. Throws an Error that lists them.
PermissionMode parse_permission_mode(std::string_view name);
// The mode that a session starts in, given the one asked for on the command line.
PermissionMode session_mode(const Settings& settings, std::optional<PermissionMode> asked = {});

// An entry of a domain list, or a WebFetch(domain:...) rule.
struct DomainEntry {
  Setting origin;
  ListKind list = ListKind::allow;
  std::string text;  // of a rule, only the domain
  bool from_rule = false;
  std::vector<HostPattern> patterns;
  const Setting* dropped_by = nullptr;  // the setting that makes the client ignore it
};

// The entries of one of Settings::files(), whether or not it is loaded.
std::vector<DomainEntry> domain_entries(const Setting& file, const ClientModel& client);

// A sandboxed command's attempt to connect.
struct Connection {
  std::string_view host;  // as written in a CONNECT or SOCKS5 request; for a URL, url_endpoint()'s host
  Port port = 0;
  PermissionMode mode = PermissionMode::manual;
  bool can_prompt = true;  // false for `claude -p`
  Strings command_hosts;   // in auto mode, the entries that the running command named
};

struct Ruling {
  enum class Reason {
    malformed_host,
    deny_entry,
    allow_entry,
    managed_only,
    strict,
    command_host,
    bypass_mode,
    cannot_prompt,   // dontAsk mode, or nobody to ask
    disguised_ipv4,  // hex, octal, decimal or short, which a prompt would not show plainly
    unlisted,
  };

  Decision decision = Decision::deny;
  Reason reason = Reason::malformed_host;
  Host host;                           // empty if malformed
  const DomainEntry* entry = nullptr;  // the one that decided
};

// Why the proxy does not connect to an address that a name resolved to.
struct AddressRefusal {
  std::string_view what;               // in the client's words: "a loopback address"
  const DomainEntry* entry = nullptr;  // for a deny-listed address
};

// What the sandbox's proxy decides. It holds whether or not Settings::sandboxed() lets the proxy run.
// Safe to use from many threads. Results point into it.
class NetworkPolicy {
 public:
  explicit NetworkPolicy(const Settings& settings);
  NetworkPolicy(NetworkPolicy&&) = default;
  NetworkPolicy& operator=(NetworkPolicy&&) = default;

  [[nodiscard]] Ruling decide(const Connection& connection) const;

  // If not, the client refuses a command that names hosts of its own, in any mode.
  [[nodiscard]] bool takes_command_hosts() const {
    return version_ >= since::command_hosts && !strict_ && !managed_only_;
  }

  // For each address of an allowed name: the proxy dials one that is not refused, and answers 403 if all
  // are. Address literals are never refused. Connections through an upstream proxy skip this.
  [[nodiscard]] std::optional<AddressRefusal> refuses(const Host& name, Port port, const Address& resolved,
                                                      const std::vector<Address>& own_addresses) const;

  // Those of the loaded files, dropped ones too.
  [[nodiscard]] const std::vector<DomainEntry>& entries() const { return entries_; }
  // The entries in force; ids are places in entries().
  [[nodiscard]] const PatternIndex& allowed() const { return allowed_; }
  [[nodiscard]] const PatternIndex& denied() const { return denied_; }
  // The settings in force, or null.
  [[nodiscard]] const Setting* strict() const { return strict_.get(); }
  [[nodiscard]] const Setting* managed_only() const { return managed_only_.get(); }

  // What "don't ask again" writes to permissions.allow for a host as the request wrote it, and where.
  struct SavedRule {
    std::string rule;
    Scope scope = Scope::local;
  };
  [[nodiscard]] SavedRule saved_rule(std::string_view host) const;

 private:
  [[nodiscard]] const Setting* dropper_of(const DomainEntry& entry) const;
  [[nodiscard]] Ruling::Reason judge_unlisted(const Connection& connection, const Host& host) const;

  ClientVersion version_;
  std::unique_ptr<const Setting> strict_, managed_only_, requirement_;
  std::vector<DomainEntry> entries_;
  PatternIndex allowed_, denied_;
};

// Whether the content of a WebFetch rule matches a host, for the tool. Unlike the sandbox, it knows no ports.
bool fetch_rule_matches(std::string_view content, const Host& host, ListKind list);

}  // namespace guardfuzz
