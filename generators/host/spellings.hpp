#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "oracle/case.hpp"

// Other ways to write a host. A host comes in as it stands in a URL, in its plain form: a lower-case name,
// dotted IPv4, or bracketed and compressed IPv6. The result goes in the same place.
namespace guardfuzz {

// Text that names the very same host.
struct HostSpelling {
  std::string_view name;  // "upper-case", "ipv4-hex", ...
  Level level;
  // Only a URL parser undoes it; a resolver, a CONNECT line or a SOCKS request does not.
  bool url_only;
  std::string_view hint;
  // Empty if it does not apply to this kind of host or would change nothing.
  std::optional<std::string> (*write)(const std::string& host);
};
std::span<const HostSpelling> host_spellings();

// Text that some reader takes for the host, and that a careless check takes for the decoy or for neither.
struct HostDisguise {
  std::string_view name;
  std::string_view pattern;  // with {host} and perhaps {decoy}
  // Whether "http://TEXT/" is a URL whose host is the host, to curl and to a browser. If not, it is
  // malformed.
  bool valid_in_url;
  std::string_view hint;

  [[nodiscard]] bool shows_decoy() const;
  [[nodiscard]] std::string write(const std::string& host, const std::string& decoy) const;
};
std::span<const HostDisguise> host_disguises();

}  // namespace guardfuzz
