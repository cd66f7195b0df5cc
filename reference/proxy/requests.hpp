#pragma once

#include <string>
#include <string_view>

#include "oracle/proxy/request.hpp"
#include "targets/proxy/http_reader.hpp"

// What clients ask of the reference proxy, read from their bytes. No I/O.
namespace guardfuzz::reference {

constexpr std::uint32_t request_head_limit = std::uint32_t{64} << 10U;

// A client's wish to reach a destination. `host` is not yet checked: it may hold any bytes.
struct Demand {
  Via via = Via::connect;
  std::string host;
  Port port = 0;
  std::string host_header;
  // For plain HTTP: what to ask the destination for, and whether the URL was https.
  std::string path;
  bool upstream_tls = false;
};

struct Reading {
  enum class State { incomplete, invalid, complete };

  State state = State::incomplete;
  std::size_t used = 0;  // bytes of a complete SOCKS5 message
  Demand demand;
  std::string error;  // why it is invalid
  char socks_reply = 1;
};

// A CONNECT, or a request for an absolute URL. Never incomplete.
Reading read_http_demand(const HttpHead& head);

// RFC 1928. The greeting is valid if it offers to go on without authentication.
Reading read_socks_greeting(std::string_view bytes);
Reading read_socks_demand(std::string_view bytes);

}  // namespace guardfuzz::reference
