#include "reference/proxy/requests.hpp"

#include <algorithm>

#include "oracle/text.hpp"

namespace guardfuzz::reference {
namespace {

constexpr char socks_version = 5;

Reading invalid_reading(std::string error, char socks_reply = 1) {
  return {.state = Reading::State::invalid, .error = std::move(error), .socks_reply = socks_reply};
}

unsigned byte_at(std::string_view bytes, std::size_t index) {
  return static_cast<unsigned char>(bytes[index]);
}

Reading read_connect(const std::string& authority) {
  const std::size_t colon = authority.rfind(':');
  const std::string host = authority.substr(0, colon);
  const auto port = colon == std::string::npos ? std::nullopt : parse_port(authority.substr(colon + 1));
  if (!port || (host.contains(":") && without_brackets(host) == host)) {
    return invalid_reading("CONNECT takes HOST:PORT, with IPv6 in brackets and a port from 1 to 65535");
  }
  return {.state = Reading::State::complete, .demand = {.via = Via::connect, .host = host, .port = *port}};
}

Reading read_absolute_url(const std::string& url) {
  const std::string scheme = to_lower(url.substr(0, url.find("://")));
  const bool absolute = url.contains("://") && (scheme == "http" || scheme == "https");
  const std::size_t authority_start = scheme.size() + 3;
  const std::size_t authority_end = std::min(url.find_first_of("/?#", authority_start), url.size());
  const std::string origin = url.substr(0, authority_end);
  // URL readers disagree on where a host with a backslash ends.
  const auto endpoint = absolute && !origin.contains("\\") ? url_endpoint(origin) : std::nullopt;
  if (!endpoint || endpoint->port == 0) return invalid_reading("a proxy takes CONNECT or an http(s):// URL");
  std::string path = url.substr(authority_end, url.find('#', authority_end) - authority_end);
  if (!path.starts_with('/')) path.insert(0, "/");
  return {.state = Reading::State::complete,
          .demand = {.via = Via::http,
                     .host = endpoint->host.bracketed(),
                     .port = endpoint->port,
                     .path = path,
                     .upstream_tls = scheme == "https"}};
}

// Four bytes make an IPv4-mapped address.
std::string binary_address(std::string_view bytes) {
  Address::Bytes address{};
  address[10] = address[11] = 0xFF;
  std::ranges::copy(bytes, address.end() - static_cast<std::ptrdiff_t>(bytes.size()));
  return Host::of(Address(address)).bracketed();
}

}  // namespace

Reading read_http_demand(const HttpHead& head) {
  Reading reading = head.method == "CONNECT" ? read_connect(head.target) : read_absolute_url(head.target);
  reading.demand.host_header = head.field("host");
  return reading;
}

Reading read_socks_greeting(std::string_view bytes) {
  if (!bytes.empty() && bytes[0] != socks_version) return invalid_reading("not SOCKS5");
  if (bytes.size() < 2 || bytes.size() < 2 + byte_at(bytes, 1)) return {};
  const std::string_view methods = bytes.substr(2, byte_at(bytes, 1));
  if (!methods.contains('\0')) return invalid_reading("this proxy takes no password");
  return {.state = Reading::State::complete, .used = 2 + methods.size()};
}

Reading read_socks_demand(std::string_view bytes) {
  constexpr char ipv4 = 1, name = 3, ipv6 = 4;
  constexpr char command_not_supported = 7, address_type_not_supported = 8;
  if (!bytes.empty() && bytes[0] != socks_version) return invalid_reading("not SOCKS5");
  if (bytes.size() < 5) return {};
  if (bytes[1] != 1) return invalid_reading("only CONNECT is supported", command_not_supported);
  const char type = bytes[3];
  if (type != ipv4 && type != name && type != ipv6) {
    return invalid_reading("unknown address type", address_type_not_supported);
  }
  const std::size_t start = type == name ? 5 : 4;
  const std::size_t size = type == name ? byte_at(bytes, 4) : (type == ipv4 ? 4 : 16);
  if (bytes.size() < start + size + 2) return {};
  const std::string_view host = bytes.substr(start, size);
  const auto port = static_cast<Port>(byte_at(bytes, start + size) << 8U | byte_at(bytes, start + size + 1));
  if (port == 0) return invalid_reading("port 0");
  return {
      .state = Reading::State::complete,
      .used = start + size + 2,
      .demand = {
          .via = Via::socks5, .host = type == name ? std::string(host) : binary_address(host), .port = port}};
}

}  // namespace guardfuzz::reference
