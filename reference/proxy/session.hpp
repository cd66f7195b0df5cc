#pragma once

#include <boost/asio/thread_pool.hpp>
#include <map>
#include <optional>

#include "reference/proxy/gate.hpp"
#include "targets/proxy/wire.hpp"

namespace guardfuzz::reference {

// What all connections of the reference proxy share. All but `resolvers` is for the one serving thread.
struct Services {
  const Gate& gate;
  bool verbose = false;
  std::optional<CertificateAuthority> authority;
  std::map<std::string, TlsContext> certificates;  // by host
  TlsContext upstream_tls;
  asio::thread_pool resolvers{8};
};

// Serves one client: one tunnel or one request, and then the connection is closed.
Task<> serve_client(Wire client, Services& services);

}  // namespace guardfuzz::reference
