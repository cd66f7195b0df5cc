#include "targets/process/descriptor.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "oracle/error.hpp"

namespace guardfuzz {

std::pair<Descriptor, Descriptor> socket_pair(int type) {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::pair<Descriptor, Descriptor> pipe_pair() {
  // A write to a pipe has no flag against the signal, as one to a socket has.
  std::signal(SIGPIPE, SIG_IGN);
  std::array<int, 2> ends{};
  checked(::pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

long checked(long result, std::string_view action) {
  if (result < 0) throw Error("cannot {}: {}", action, std::generic_category().message(errno));
  return result;
}

void write_all(int fd, std::string_view bytes, std::string_view action) {
  while (!bytes.empty()) bytes.remove_prefix(checked(::write(fd, bytes.data(), bytes.size()), action));
}

bool receive_exactly(int fd, void* into, std::size_t size, const std::function<bool()>& wait) {
  for (std::size_t done = 0; done < size;) {
    const auto count = !wait || wait() ? ::recv(fd, static_cast<char*>(into) + done, size - done, 0) : 0;
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

std::string receive_waiting(const Descriptor& socket, std::size_t most) {
  static thread_local std::string block;
  if (block.size() < most) block.resize(most);
  return block.substr(0, std::max<ssize_t>(0, ::recv(socket.get(), block.data(), most, MSG_DONTWAIT)));
}

}  // namespace guardfuzz
