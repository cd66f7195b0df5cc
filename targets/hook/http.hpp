#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "oracle/hook/reply.hpp"
#include "targets/process/process.hpp"

namespace guardfuzz {

// Makes an unconnected stream socket of an address family, in the network where the server is.
using SocketMaker = std::function<Descriptor(int family)>;

// Whether it is a plain http URL on this machine's loopback. No other is ever contacted.
bool is_loopback_url(const std::string& url);

bool accepts_connections(const std::string& url, const SocketMaker& make_socket);

// Posts a JSON body as the client does. Throws Interrupted after Ctrl-C.
HttpObservation post_to_hook(const std::string& url,
                             const std::vector<std::pair<std::string, std::string>>& headers,
                             const Exchange& exchange, const SocketMaker& make_socket);

}  // namespace guardfuzz
