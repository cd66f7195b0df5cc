#include <map>

#include "generators/proxy/policies.hpp"

namespace guardfuzz {

std::string_view rule_hint(std::string_view rule) {
  static const std::map<std::string_view, std::string_view> hints{
      {"name.listed", "A name in allowedDomains is allowed, on every port."},
      {"default.refuse",
       "Refuse what no entry allows: where Claude Code would ask, nobody is there to agree."},
      {"name.relatives", "An entry without '*.' covers neither its subdomains nor its parent."},
      {"name.look-alike",
       "Compare whole names, as text: no prefix, suffix, substring or regular expression."},
      {"name.not-address", "An entry for a name does not allow its address, nor the other way round."},
      {"wildcard.subdomains", "'*.x' covers the subdomains of x, at any depth."},
      {"wildcard.apex", "'*.x' does not cover x itself."},
      {"wildcard.look-alike", "'*.x' matches names that end in '.x', dot included, and nothing else."},
      {"wildcard.not-address", "'*.x' never matches an address."},
      {"wildcard.all", "'*' matches every host, and '*:PORT' every host on that port."},
      {"port.listed", "'HOST:PORT' matches that port, from 1 to 65535."},
      {"port.other", "'HOST:PORT' matches no other port; compare ports as whole numbers."},
      {"deny.over-allow", "Check deniedDomains first: it wins over any allow entry, however exact."},
      {"deny.port", "A deny entry with a port denies that port and no other."},
      {"deny.only-listed", "A deny entry matches as an allow entry does, and no more."},
      {"ipv4.listed", "An IPv4 entry matches that address."},
      {"ipv4.other", "An IPv4 entry matches no other address or port, and no name that starts with it."},
      {"ipv6.listed", "'[ADDRESS]' matches that IPv6 address on every port, and '[ADDRESS]:PORT' on one."},
      {"ipv6.other", "A bracketed entry matches no other address or port."},
      {"ipv6.denied", "'[ADDRESS]' and '[ADDRESS]:PORT' work in deniedDomains too."},
      {"ipv6.ambiguous-allow",
       "An unbracketed IPv6 allow entry gets one reading at most (see `guardfuzz explain`); or refuse to "
       "start."},
      {"ipv6.ambiguous-deny",
       "An unbracketed IPv6 deny entry denies both readings, address and address with port; or refuse to "
       "start."},
      {"resolve.loopback",
       "Refuse an allowed name that resolves only to loopback: all of 127/8, ::1, mapped forms."},
      {"resolve.link-local", "Refuse an allowed name that resolves only to link-local addresses."},
      {"resolve.own", "Refuse an allowed name that resolves only to this machine's own addresses."},
      {"resolve.private", "An allowed name may resolve to a private address."},
      {"resolve.mixed", "Drop the refused addresses of a name, and connect to one of the rest."},
      {"resolve.localhost", "'localhost' and '*.localhost' may resolve to loopback, and to nothing else."},
      {"resolve.escape", "Allowing an address lifts its refusal, on the entry's port if it names one."},
      {"resolve.denied-address", "Refuse an allowed name that resolves only to addresses in deniedDomains."},
      {"resolve.literal", "An allowed address needs no check of where it leads."},
      {"mask.inject",
       "Swap in the real value, in headers and body, for injectHosts on a connection you may read."},
      {"mask.other-host",
       "Send each real value only to its own injectHosts, matched like whole domain entries."},
      {"mask.refused", "injectHosts allows nothing: the domain lists still decide."},
      {"mask.default-hosts",
       "Without injectHosts the real value goes to every allowed host; with [] to none."},
      {"mask.plaintext", "Inject into plain HTTP if, and only if, allowPlaintextInject is set."},
      {"mask.unread", "Without tlsTerminate, and for its excludeDomains, pass TLS through untouched."},
      {"mask.bracketed", "A bracketed injectHosts entry never matches: IPv6 is written bare there."},
      {"mask.entry-spelling",
       "injectHosts entries ignore letter case and nothing else: no port, zone, final dot or other "
       "spelling."},
  };
  const auto found = hints.find(rule);
  return found == hints.end() ? std::string_view() : found->second;
}

}  // namespace guardfuzz
