#include "targets/process/descriptor.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "oracle/error.hpp"

namespace guardfuzz {

std::pair<Descriptor, Descriptor> socket_pair(int type) {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

long checked(long result, std::string_view action) {
  if (result < 0) throw Error("cannot {}: {}", action, std::generic_category().message(errno));
  return result;
}

void write_all(int fd, std::string_view bytes, std::string_view action) {
  while (!bytes.empty()) bytes.remove_prefix(checked(::write(fd, bytes.data(), bytes.size()), action));
}

}  // namespace guardfuzz
