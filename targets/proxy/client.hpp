#pragma once

#include <functional>
#include <memory>

#include "targets/proxy/messages.hpp"
#include "targets/proxy/wire.hpp"

namespace guardfuzz {

// Sends one request through a proxy.
class ProxyClient {
 public:
  // `open` gives an unconnected socket in the proxy's network.
  ProxyClient(ProxyRequest request, const ProxyAccess& access, const std::string& mark, TlsContext tls,
              const std::function<Tcp::socket()>& open);

  // Ends when the proxy has answered or closed the connection, or after abandon().
  static Task<> run(std::shared_ptr<ProxyClient> self);
  void abandon() const;

  [[nodiscard]] bool connected() const { return connected_; }
  [[nodiscard]] bool finished() const { return finished_; }
  // All that the proxy sent, decrypted.
  [[nodiscard]] std::string answer() const { return answer_ + wire_.received(); }
  // Whether the proxy refused, or a response to the request itself came back.
  [[nodiscard]] bool concluded() const { return concluded_; }

 private:
  Task<> converse();
  Task<> break_off(std::string bytes);
  Task<> deliver(std::string bytes);
  Task<bool> greet_socks();
  // Each returns what it removed from the wire, or "" if the connection ended first.
  Task<std::string> take(std::size_t size);
  Task<std::string> take_head();
  Task<std::string> take_socks_reply();

  ProxyRequest request_;
  ClientMessages messages_;
  TlsContext tls_;
  Tcp::endpoint proxy_;
  Wire wire_;
  std::optional<Wire> stalled_;
  std::string answer_;
  bool connected_ = false;
  bool concluded_ = false;
  bool finished_ = false;
};

}  // namespace guardfuzz
