#include <arpa/inet.h>

#include <boost/url/parse.hpp>

#include "oracle/host/host.hpp"
#include "oracle/text.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

void compare_with_inet_aton(const std::string& text) {
  // WHATWG alone takes "0x" for zero, and a final dot.
  const bool comparable = text.find_first_not_of("0123456789abcdefx.") == std::string::npos &&
                          !(text + '.').contains("x.") && !text.ends_with('.');
  if (!comparable) return;
  in_addr theirs{};
  const auto ours = parse_url_host(text).value_or(Host()).address;
  const bool is_address = inet_aton(text.c_str(), &theirs) != 0;
  require(ours == (is_address ? std::optional(Address(ntohl(theirs.s_addr))) : std::nullopt),
          "inet_aton reads the same address");
}

// On a URL that RFC 3986 accepts, every reader finds the same authority.
void compare_with_boost(std::string_view text, const std::optional<Endpoint>& ours) {
  const auto theirs = boost::urls::parse_uri(text);
  if (!text.starts_with("http://") || !theirs || theirs->encoded_authority().empty() || !ours) return;
  // Boost 1.81 ends a name such as 192.0.2.1.test after the address, and takes the rest for a path.
  if (!theirs->encoded_path().empty() && !theirs->encoded_path().starts_with('/')) return;
  const auto written = theirs->encoded_host();
  const auto host = parse_url_host({written.data(), written.size()});
  require(host && host->text == ours->host.text, "Boost.URL finds the same host");
  require(ours->port == (theirs->port().empty() ? 80 : theirs->port_number()),
          "Boost.URL finds the same port");
}

}  // namespace

void url(std::string_view input) {
  compare_with_inet_aton(std::string(input));
  for (const auto reader : {UrlReader::whatwg, UrlReader::curl}) {
    const auto endpoint = url_endpoint(input, reader);
    compare_with_boost(input, endpoint);
    if (!endpoint) continue;
    const auto& host = endpoint->host;
    require(host.text == to_lower(host.text), "a host is in lower case");
    // Only one final dot is dropped.
    if (host.text.ends_with('.')) continue;
    const auto again = url_endpoint("https://user@" + host.bracketed() + ":8/path", reader);
    require(again && again->host.text == host.text && again->port == 8, "a canonical host stays as it is");
  }
}

}  // namespace guardfuzz::fuzzing
