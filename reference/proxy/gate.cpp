#include "reference/proxy/gate.hpp"

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>
#include <openssl/rand.h>

#include <cstring>
#include <format>

#include "oracle/encoding.hpp"
#include "oracle/error.hpp"
#include "targets/process/process.hpp"

namespace guardfuzz::reference {
namespace {

void add_socket_address(std::vector<Address>& addresses, const sockaddr* socket) {
  if (socket != nullptr && socket->sa_family == AF_INET) {
    addresses.emplace_back(ntohl(reinterpret_cast<const sockaddr_in*>(socket)->sin_addr.s_addr));
  } else if (socket != nullptr && socket->sa_family == AF_INET6) {
    Address::Bytes bytes;
    std::memcpy(bytes.data(), &reinterpret_cast<const sockaddr_in6*>(socket)->sin6_addr, bytes.size());
    addresses.emplace_back(bytes);
  }
}

// Asked for each time, since interfaces come and go.
std::vector<Address> interface_addresses() {
  ifaddrs* first = nullptr;
  checked(::getifaddrs(&first), "list this machine's addresses");
  std::vector<Address> addresses;
  for (const ifaddrs* one = first; one != nullptr; one = one->ifa_next)
    add_socket_address(addresses, one->ifa_addr);
  ::freeifaddrs(first);
  return addresses;
}

// As long as the secret if that leaves it unmistakable, so that bodies keep their length.
std::string new_placeholder(std::size_t secret_size) {
  const std::size_t size = std::max<std::size_t>(secret_size, 28);
  std::string noise(size, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(noise.data()), static_cast<int>(size)) != 1) {
    throw Error("cannot make a placeholder: no random bytes");
  }
  return ("masked-" + hex_encode(noise)).substr(0, size);
}

Refusal refusal_for(const Demand& demand, const Ruling& ruling) {
  if (ruling.reason == Ruling::Reason::malformed_host) {
    return {403, "malformed-host",
            std::format("'{}' is not a valid host", printable(abbreviate(demand.host, 300)))};
  }
  const std::string destination = std::format("{}:{}", abbreviate(ruling.host.bracketed(), 300), demand.port);
  if (ruling.entry == nullptr) return {403, "blocked-by-allowlist", "no allow entry matches " + destination};
  return {403, "blocked-by-denylist",
          std::format("{} matches the deny entry '{}'", destination, printable(ruling.entry->text))};
}

}  // namespace

Gate::Gate(const Settings& settings) : network_(settings), credentials_(settings) {
  for (const Credential& credential : credentials_.credentials()) {
    if (!credential.shows_placeholder()) continue;
    const std::string secret = credential.is_file ? "" : environment_value(credential.name.c_str());
    if (secret.empty()) {
      warnings_.push_back(
          std::format("{} is not injected: {}", printable(credential.name),
                      credential.is_file ? "this proxy masks only variables" : "it is not set"));
      continue;
    }
    const std::string given = environment_value((credential.name + "_PLACEHOLDER").c_str());
    secrets_.try_emplace(credential.name,
                         Swap{given.empty() ? new_placeholder(secret.size()) : given, secret});
  }
}

Route Gate::admit(const Demand& demand) const {
  const Ruling ruling = network_.decide({demand.host, demand.port});
  if (ruling.decision != Decision::allow) return {.refusal = refusal_for(demand, ruling)};
  Route route{ruling.host, demand.port};
  if (ruling.host.address) route.addresses.push_back(*ruling.host.address);
  return route;
}

void Gate::resolve(Route& route) const {
  const std::vector<Address> own = interface_addresses();
  Refusal refusal{502, "unknown-host", route.host.text + " does not resolve"};
  for (const Address& address : look_up(route.host.text)) {
    if (const auto refused = network_.refuses(route.host, route.port, address, own)) {
      refusal = {403, "blocked-by-resolved-address",
                 std::format("{} resolves to {}", route.host.text, refused->what)};
    } else {
      route.addresses.push_back(address);
    }
  }
  if (route.addresses.empty()) route.refusal = refusal;
}

bool Gate::terminates_tls(const Route& route) const {
  return credentials_.can_inject(route.host, Channel::tls_connect);
}

std::vector<Swap> Gate::swaps(const Demand& /*demand*/, const Route& route, Channel channel) const {
  std::vector<Swap> due;
  for (const Credential* credential : credentials_.injected(network_, route.host, channel)) {
    const auto found = secrets_.find(credential->name);
    if (!credential->is_file && found != secrets_.end()) due.push_back(found->second);
  }
  return due;
}

std::vector<Address> look_up(const std::string& name) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  std::vector<Address> addresses;
  if (::getaddrinfo(name.c_str(), nullptr, &wanted, &first) != 0) return addresses;
  for (const addrinfo* one = first; one != nullptr; one = one->ai_next)
    add_socket_address(addresses, one->ai_addr);
  ::freeaddrinfo(first);
  return addresses;
}

}  // namespace guardfuzz::reference
