#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/settings/network.hpp"

namespace guardfuzz {

// An entry of sandbox.credentials.files or envVars.
struct Credential {
  Setting origin;
  bool is_file = false;
  std::string name;     // the variable, or the path as written
  bool masked = false;  // otherwise denied
  std::string extract;  // a regular expression whose first group is the secret; empty for the whole value
  // Without injectHosts it goes to every allowed host.
  std::optional<std::vector<HostPattern>> inject_hosts;
  // Why a mask acts as a deny, in whole sentences; empty if it does not.
  std::string denied_because;

  [[nodiscard]] bool shows_placeholder() const { return masked && denied_because.empty(); }
};

// How a request reaches the proxy.
enum class Channel {
  tls_connect,  // TLS inside CONNECT
  plain_http,   // an http:// URL sent to the proxy
  opaque,       // SOCKS5, plain text inside CONNECT, or an https:// URL sent to the proxy
};

class CredentialPolicy {
 public:
  explicit CredentialPolicy(const Settings& settings);

  // Those in force. A repository's masks are not among them.
  [[nodiscard]] const std::vector<Credential>& credentials() const { return credentials_; }
  // The entry that decides what a command sees of a variable; null if it sees the real value.
  [[nodiscard]] const Credential* variable(std::string_view name) const;

  [[nodiscard]] bool terminates_tls() const { return terminates_tls_; }
  [[nodiscard]] bool injects_plaintext() const { return injects_plaintext_; }
  // The patterns of tlsTerminate.excludeDomains.
  [[nodiscard]] const PatternIndex& tls_exclusions() const { return tls_exclusions_; }
  // Whether the proxy can change a request to that host.
  [[nodiscard]] bool can_inject(const Host& host, Channel channel) const;

  // The credentials whose placeholders become real values, in headers and bodies, once a connection is
  // allowed.
  [[nodiscard]] std::vector<const Credential*> injected(const NetworkPolicy& network, const Host& host,
                                                        Channel channel) const;

 private:
  std::vector<Credential> credentials_;
  bool terminates_tls_ = false;
  bool injects_plaintext_ = false;
  PatternIndex tls_exclusions_;
};

}  // namespace guardfuzz
