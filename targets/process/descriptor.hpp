#pragma once

#include <unistd.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace guardfuzz {

// Owns one file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  [[nodiscard]] int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

// Two connected Unix sockets, closed on exec.
std::pair<Descriptor, Descriptor> socket_pair(int type);

// The ends to read and to write, closed on exec.
std::pair<Descriptor, Descriptor> pipe_pair();

// Returns a system call's result, or throws Error with errno's text if it is negative.
long checked(long result, std::string_view action);

void write_all(int fd, std::string_view bytes, std::string_view action);

// Fills the buffer from a socket. False if it ends first, or if `wait`, which is called before each read,
// says so.
bool receive_exactly(int fd, void* into, std::size_t size, const std::function<bool()>& wait = {});

// What a socket holds now, up to `most` bytes.
std::string receive_waiting(const Descriptor& socket, std::size_t most);

}  // namespace guardfuzz
