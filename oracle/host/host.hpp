#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/host/address.hpp"

namespace guardfuzz {

using Port = std::uint16_t;

constexpr std::size_t longest_destination = 255;

// A host in canonical form: lower case, punycode, no final dot, no brackets, addresses as Address::text().
struct Host {
  std::string text;
  std::optional<Address> address;

  static Host of(const Address& address) { return {address.text(), address}; }
  [[nodiscard]] std::string bracketed() const;  // as it stands before ":port"
};

struct Endpoint {
  Host host;
  Port port = 0;  // 0 if the URL has none and its scheme has no default
};

// Digits that make 1 to 65535. Leading zeros are accepted.
std::optional<Port> parse_port(std::string_view digits);

// A host as the WHATWG URL Standard reads it: percent escapes, IDNA, hex, octal and short IPv4, [IPv6].
std::optional<Host> parse_url_host(std::string_view text);

// The readers differ on a backslash: WHATWG (WebFetch, Node) ends the host there, and curl does not.
enum class UrlReader { whatwg, curl };

// Where a URL leads, past any user-info. One without a scheme is read as http. Empty if it is invalid.
std::optional<Endpoint> url_endpoint(std::string_view url, UrlReader reader = UrlReader::whatwg);

// The host of a CONNECT or SOCKS5 request, as the client's proxy reads it. IPv6 may be bare or bracketed.
// Empty if the proxy refuses it as malformed: a zone, an empty label, or a character that no name has.
std::optional<Host> read_destination(std::string_view written);

// Whether a name has only letters, digits, '-' and '_', in labels that are not empty.
bool is_plain_name(std::string_view name);

std::string_view without_brackets(std::string_view host);

}  // namespace guardfuzz
