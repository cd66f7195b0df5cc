#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace guardfuzz {

// One connection that a listener accepted, or a further request on it.
struct Visit {
  std::string address;  // the listener's end, canonical and unbracketed; IPv4 is never mapped
  std::uint16_t port = 0;
  bool tls = false;
  std::string head;  // as received, decrypted; everything, if it was not HTTP
  std::string body;
  bool has_request = false;  // whether it carried this case's request
  std::string site;          // the authority that the request names, by which a shared server would route it

  [[nodiscard]] std::string place() const {
    return (address.contains(':') ? "[" + address + "]" : address) + ":" + std::to_string(port);
  }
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
  std::optional<int> exit_code, signal;
  std::vector<Visit> visits;
};

// The reply code in what a SOCKS5 client received: it follows the answers to the greeting and to any login.
inline std::optional<int> socks5_reply_code(const std::string& answer) {
  const std::size_t at = answer.size() > 2 && answer[2] == '\1' ? 5 : 3;
  return answer.size() > at ? std::optional<int>(answer[at]) : std::nullopt;
}

}  // namespace guardfuzz
