#pragma once

#include <sys/types.h>

#include "targets/process/process.hpp"

namespace guardfuzz {

// A child of this process.
class Child : public Process {
 public:
  [[nodiscard]] virtual pid_t pid() const = 0;  // 0 if it did not start
};

// `descriptors` become its 0, 1, 2 and so on, and it inherits no others.
std::unique_ptr<Child> spawn(const Launch& launch, const std::vector<int>& descriptors);

// Sends what fits without waiting, and ends the stream once that is all. False if no more is to be sent or
// wanted.
bool send_input(Descriptor& stream, StreamKind kind, std::string_view& input);

// The three streams of a process that is about to start.
class Streams {
 public:
  explicit Streams(StreamKind kind = StreamKind::sockets);
  // The child's ends, then `extra`.
  [[nodiscard]] std::vector<int> for_child(const std::vector<int>& extra) const;
  // Puts as much of the input as fits into stdin, ending it if that is all, and returns the rest.
  [[nodiscard]] std::string_view send_ahead(std::string_view input);
  void hand_to(Process& process);

 private:
  StreamKind kind_;
  std::array<std::pair<Descriptor, Descriptor>, 3> pairs_;  // our end first
};

}  // namespace guardfuzz
