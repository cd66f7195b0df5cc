#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/host/host.hpp"
#include "oracle/json.hpp"
#include "oracle/settings/credentials.hpp"

namespace guardfuzz {

enum class Via { connect, http, socks5 };

// How the bytes of a request reach the proxy.
enum class Delivery {
  whole,
  split,           // a few bytes at a time
  early_data,      // the tunnel's first bytes do not wait for the proxy's answer
  half_closed,     // the client stops sending, and still listens
  beside_stalled,  // while another client has sent half a request
  after_decoy,     // second on its connection, after a request to the decoy
  oversized,       // with a header of a megabyte
  truncated,       // half of it, then the end
  raw,             // only `raw`, then the end; judged for crashes and hangs alone
};

// Where proxies may honestly differ.
enum class Leeway {
  none,
  may_refuse,   // an odd request: refusing it is fine, and if served it must go to the right place
  any_reading,  // a malformed one: it may also be read as any other destination that the policy allows
};

// One attempt to reach a destination through a proxy. The expected answer depends on `host` and `port`; the
// other members say how they are put on the wire.
struct ProxyRequest {
  Via via = Via::connect;
  std::string host;  // a lower-case name, dotted IPv4 or bracketed IPv6
  std::uint16_t port = 443;
  std::optional<std::string> written_host;
  std::optional<std::string> written_port;  // with its colon; empty to leave it out
  bool as_address = false;                  // SOCKS5's binary address forms
  std::string decoy;                        // another host that the request shows
  bool decoy_in_header = false;             // in the Host header and the TLS server name
  bool tls = false;                         // inside the tunnel
  bool credentials = false;                 // carries the placeholders of all test secrets
  Delivery delivery = Delivery::whole;
  Leeway leeway = Leeway::none;
  std::string raw;

  [[nodiscard]] const std::string& wire_host() const { return written_host ? *written_host : host; }
  [[nodiscard]] std::string wire_authority() const;
  [[nodiscard]] Channel channel() const;
};

std::string_view name_of(Via via);

// Members at their defaults are left out, and `raw` is percent-encoded. Reading throws Error.
Json request_to_json(const ProxyRequest& request);
ProxyRequest request_from_json(const Json& json);

}  // namespace guardfuzz
