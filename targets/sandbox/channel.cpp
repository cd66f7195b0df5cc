#include "targets/sandbox/channel.hpp"

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace guardfuzz {
namespace {

constexpr std::size_t most_descriptors = 32;

// The fixed-size start of a message: the body's length, with the descriptors attached.
struct MessageHead {
  MessageHead() {
    header.msg_iov = &part;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  std::uint64_t length = 0;
  iovec part{&length, sizeof length};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors * sizeof(int))> control{};
  msghdr header{};
};

}  // namespace

bool send_agent_message(int socket, const Json& body, const std::vector<int>& descriptors) {
  auto bytes = Json::to_msgpack(body);
  MessageHead head;
  head.length = bytes.size();
  if (descriptors.size() > most_descriptors) return false;
  const auto size = descriptors.size() * sizeof(int);
  cmsghdr* rights = CMSG_FIRSTHDR(&head.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(size);
  if (size > 0) std::memcpy(CMSG_DATA(rights), descriptors.data(), size);
  head.header.msg_controllen = size > 0 ? CMSG_SPACE(size) : 0;
  // In one piece, so that the other side wakes once.
  std::array<iovec, 2> parts{head.part, {bytes.data(), bytes.size()}};
  head.header.msg_iov = parts.data();
  head.header.msg_iovlen = parts.size();
  const auto first = ::sendmsg(socket, &head.header, MSG_NOSIGNAL);
  if (std::cmp_less(first, sizeof head.length)) return false;
  for (std::size_t done = first - sizeof head.length; done < bytes.size();) {
    const auto sent = ::send(socket, bytes.data() + done, bytes.size() - done, MSG_NOSIGNAL);
    if (sent < 0) return false;
    done += sent;
  }
  return true;
}

std::optional<AgentMessage> receive_agent_message(int socket) {
  MessageHead head;
  if (::recvmsg(socket, &head.header, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof head.length)
    return std::nullopt;
  AgentMessage message;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&head.header)) {
    for (std::size_t at = 0; CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
      int fd = -1;
      std::memcpy(&fd, CMSG_DATA(rights) + at, sizeof fd);
      message.descriptors.emplace_back(fd);
    }
  }
  std::vector<std::uint8_t> bytes(head.length);
  if (!receive_exactly(socket, bytes.data(), bytes.size())) return std::nullopt;
  message.body = Json::from_msgpack(bytes);
  return message;
}

}  // namespace guardfuzz
