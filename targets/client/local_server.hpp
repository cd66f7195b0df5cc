#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <thread>

#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// An HTTP server on 127.0.0.1 of a sandbox's own network. It stops when destroyed.
class LocalServer {
 public:
  struct Request {
    std::string method, target, body;
  };
  struct Response {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers = {{"Content-Type", "application/json"}};
    // Ways to misbehave. After any but the delay, the connection closes.
    Seconds delay{0};               // before the first byte
    Seconds stall{0};               // after the last
    std::size_t missing_bytes = 0;  // left off the end
    bool drop = false;              // no answer at all
  };
  // Called from several threads.
  using Responder = std::function<Response(const Request&)>;

  LocalServer(Sandbox& sandbox, std::uint16_t port, Responder responder);
  ~LocalServer();

 private:
  void accept_all() const;
  void serve(int connection) const;
  // False if the server is stopping.
  [[nodiscard]] bool wait_for(int fd, int milliseconds = -1) const;

  Responder responder_;
  Descriptor listener_;
  std::pair<Descriptor, Descriptor> stop_;  // closing the second wakes every thread
  std::jthread thread_;
};

}  // namespace guardfuzz
