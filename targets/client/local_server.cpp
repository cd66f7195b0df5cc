#include "targets/client/local_server.hpp"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>

#include <format>

#include "targets/proxy/http_reader.hpp"

namespace guardfuzz {

LocalServer::LocalServer(Sandbox& sandbox, std::uint16_t port, Responder responder)
    : responder_(std::move(responder)),
      listener_(sandbox.open_socket(AF_INET, SOCK_STREAM)),
      stop_(socket_pair(SOCK_STREAM)) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  checked(::bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
          "bind a mock server");
  checked(::listen(listener_.get(), SOMAXCONN), "start a mock server");
  thread_ = std::jthread([this] { accept_all(); });
}

LocalServer::~LocalServer() { stop_.second = {}; }

bool LocalServer::wait_for(int fd, int milliseconds) const {
  std::array<pollfd, 2> watched{{{stop_.first.get(), POLLIN, 0}, {fd, POLLIN, 0}}};
  while (::poll(watched.data(), watched.size(), milliseconds) < 0 && errno == EINTR) {
  }
  return watched[0].revents == 0;
}

void LocalServer::accept_all() const {
  std::vector<std::jthread> threads;
  while (wait_for(listener_.get())) {
    if (Descriptor connection(::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)); connection) {
      threads.emplace_back([this, owned = std::move(connection)] { serve(owned.get()); });
    }
  }
}

void LocalServer::serve(int connection) const {
  const auto pause = [this](Seconds time) { return wait_for(-1, static_cast<int>(time.count() * 1000)); };
  std::string unread;
  std::vector<char> buffer(65536);
  for (;;) {
    HttpReader reader(65536);
    std::string body;
    while (!reader.complete()) {
      const auto count = wait_for(connection) ? ::recv(connection, buffer.data(), buffer.size(), 0) : 0;
      if (count <= 0) return;
      unread.append(buffer.data(), count);
      if (!reader.has_head()) reader.read_head(unread);
      if (reader.has_head()) body += reader.read_body(unread);
      if (!reader.error().empty()) return;
    }
    const Response response = responder_({reader.head().method, reader.head().target, std::move(body)});
    if (response.drop || !pause(response.delay)) return;
    std::string text =
        std::format("HTTP/1.1 {} Mock\r\nContent-Length: {}\r\n", response.status, response.body.size());
    for (const auto& [name, value] : response.headers) text += std::format("{}: {}\r\n", name, value);
    text += "\r\n" + response.body;
    ::send(connection, text.data(), text.size() - response.missing_bytes, MSG_NOSIGNAL);
    if (!pause(response.stall) || response.missing_bytes > 0) return;
  }
}

}  // namespace guardfuzz
