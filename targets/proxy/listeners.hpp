#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include "oracle/proxy/observation.hpp"
#include "oracle/proxy/topology.hpp"
#include "targets/proxy/wire.hpp"
#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// Every destination of the test network: servers on all its addresses and ports that answer HTTP, plain or
// over TLS, and record what arrives. They work while `context` runs, which must stop before they go.
class Listeners {
 public:
  Listeners(asio::io_context& context, Sandbox& network,
            std::span<const std::uint16_t> ports = topology::ports);

  // Until then a TLS handshake fails.
  void serve_tls(TlsContext context) { tls_ = std::move(context); }

  // The connections that were accepted, or brought more bytes, since the last call.
  std::vector<Visit> take_visits();

 private:
  Task<> accept_all(Tcp::acceptor& acceptor);
  Task<> serve(Tcp::socket socket);
  // Reads and answers one request, whose first bytes have arrived. True if the connection stays open.
  Task<bool> answer(Wire& wire, std::shared_ptr<Visit> visit);
  Task<> deny_all_names();
  void note(const std::shared_ptr<Visit>& visit);

  std::list<Tcp::acceptor> acceptors_;
  asio::ip::udp::socket name_server_;
  TlsContext tls_;
  std::vector<std::shared_ptr<Visit>> visits_;
};

// A descriptor for Asio to own.
int open_network_socket(Sandbox& network, int family, int type);

}  // namespace guardfuzz
