#pragma once

#include <string>

namespace guardfuzz {

// What a process has for stdin, stdout and stderr. Only a pipe can be opened again, as /dev/stdin.
enum class StreamKind { sockets, pipes };

// How a process ended and what it wrote.
struct Observation {
  enum class Ending {
    exited,       // `code` is the exit status
    signalled,    // `code` is the signal
    timed_out,    // we ended it at the time limit
    flooded,      // we ended it for writing without end
    not_started,  // `code` is the errno
  };

  Ending ending = Ending::exited;
  int code = 0;
  std::string out;
  std::string err;
  // A background child still held stdout or stderr when the grace period after the exit ran out.
  bool streams_left_open = false;
  bool out_is_cut = false;  // its middle is missing
  double seconds = 0;
};

struct HttpObservation {
  enum class Ending { answered, failed, timed_out };  // failed: refused, dropped or cut short

  Ending ending = Ending::answered;
  int status = 200;
  std::string body;
};

}  // namespace guardfuzz
