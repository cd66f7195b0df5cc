#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace guardfuzz {

// One connection that a listener accepted.
struct Visit {
  std::string address;  // the listener's end, canonical and unbracketed; IPv4 is never mapped
  std::uint16_t port = 0;
  bool tls = false;
  std::string head;  // as received, decrypted; everything, if it was not HTTP
  std::string body;
  bool has_request = false;  // whether it carried this case's request
};

// What happened to one request.
struct ProxyObservation {
  enum class Ending {
    finished,     // the proxy answered or closed the connection
    hung,         // it did neither in time, or never opened its port
    crashed,      // it ended after opening its port, or was killed by a signal before
    not_started,  // it exited without opening its port
  };

  Ending ending = Ending::finished;
  std::string answer;   // what the client received
  std::string process;  // how the proxy ended, and its last words
  std::vector<Visit> visits;
};

}  // namespace guardfuzz
