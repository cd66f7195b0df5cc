#pragma once

#include <string>

#include "oracle/proxy/request.hpp"
#include "targets/proxy/proxy_process.hpp"

namespace guardfuzz {

constexpr std::string_view decoy_path = "/guardfuzz-decoy";

// The bytes that a client sends for one request, in order.
struct ClientMessages {
  std::string decoy_request;  // a whole request of its own, first on the connection
  std::string socks_greeting;
  std::string socks_login;
  std::string opening;  // names the destination; for plain HTTP, the whole request
  std::string inner;    // goes through the tunnel
};

// `mark` goes into the path, so that a listener can tell whose request it has.
ClientMessages client_messages(const ProxyRequest& request, const ProxyAccess& access,
                               const std::string& mark);

}  // namespace guardfuzz
