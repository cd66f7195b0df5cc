#include "targets/proxy/network.hpp"

#include <arpa/inet.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>

#include <cerrno>
#include <format>

#include "oracle/proxy/topology.hpp"

namespace guardfuzz {
namespace {

// `ip route add local PREFIX dev lo`
void deliver_locally(const Descriptor& netlink, const topology::Prefix& prefix) {
  constexpr std::uint32_t loopback_index = 1;
  const bool ipv6 = std::string_view(prefix.address).contains(":");
  struct {
    nlmsghdr header;
    rtmsg route;
    rtattr device_tag;
    std::uint32_t device;
    rtattr destination_tag;
    in6_addr destination;
  } message{};
  const std::size_t address_size = ipv6 ? sizeof(in6_addr) : sizeof(in_addr);
  message.header.nlmsg_len = static_cast<std::uint32_t>(sizeof message - sizeof(in6_addr) + address_size);
  message.header.nlmsg_type = RTM_NEWROUTE;
  message.header.nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | NLM_F_CREATE;
  message.route.rtm_family = ipv6 ? AF_INET6 : AF_INET;
  message.route.rtm_dst_len = prefix.bits;
  message.route.rtm_table = RT_TABLE_LOCAL;
  message.route.rtm_protocol = RTPROT_STATIC;
  message.route.rtm_scope = RT_SCOPE_HOST;
  message.route.rtm_type = RTN_LOCAL;
  message.device_tag = {RTA_LENGTH(sizeof message.device), RTA_OIF};
  message.device = loopback_index;
  message.destination_tag = {static_cast<std::uint16_t>(RTA_LENGTH(address_size)), RTA_DST};
  inet_pton(message.route.rtm_family, prefix.address, &message.destination);

  const std::string action = std::string("route ") + prefix.address + " in the test network";
  checked(::send(netlink.get(), &message, message.header.nlmsg_len, 0), action);
  struct {
    nlmsghdr header;
    nlmsgerr result;
  } reply{};
  checked(::recv(netlink.get(), &reply, sizeof reply, 0), action);
  errno = -reply.result.error;
  checked(reply.result.error, action);
}

}  // namespace

std::map<std::string, std::string> resolver_files(const std::map<std::string, Strings>& names) {
  std::string hosts;
  for (const auto& [name, addresses] : names) {
    // DNS ignores a final dot; a hosts file does not.
    for (const std::string& address : addresses) hosts += std::format("{0} {1} {1}.\n", address, name);
  }
  return {{"/etc/hosts", hosts},
          {"/etc/host.conf", "multi on\n"},
          {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
          {"/etc/resolv.conf", "nameserver 127.0.0.1\n"}};
}

std::unique_ptr<Sandbox> make_test_network(SandboxSpec spec) {
  spec.isolated = true;

  spec.addresses = topology::own_addresses();
  spec.system_files = resolver_files(topology::names());
  auto sandbox = std::make_unique<Sandbox>(spec);
  route_test_network(*sandbox);
  return sandbox;
}

void route_test_network(Sandbox& sandbox) {
  const Descriptor netlink = sandbox.open_socket(AF_NETLINK, SOCK_RAW);
  for (const topology::Prefix& prefix : topology::remote_prefixes) deliver_locally(netlink, prefix);
}

}  // namespace guardfuzz
