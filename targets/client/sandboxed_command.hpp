#pragma once

#include <memory>
#include <optional>
#include <string>

#include "oracle/proxy/observation.hpp"
#include "oracle/proxy/request.hpp"
#include "targets/client/session.hpp"
#include "targets/proxy/tls.hpp"

namespace guardfuzz {

// A command of ours that waits inside the client's own sandbox. Meanwhile we use its proxy login to reach
// test listeners, which stand on every address that targets/proxy/network.hpp routes.
class SandboxedCommand {
 public:
  // The command first runs `preamble`, which may export what it sees. It names `hosts` as its own.
  SandboxedCommand(ClientSession& session, const std::string& preamble, const Strings& hosts,
                   TlsContext listener_tls);
  ~SandboxedCommand();

  // Empty if the client did not run the command.
  [[nodiscard]] const std::optional<Environment>& environment() const;
  [[nodiscard]] bool has_proxy() const;

  struct Answer {
    std::string text;       // from the proxy
    bool prompted = false;  // the client asked about the host, and was refused
    std::optional<Visit> visit;
  };
  // `credential` is what a request with credentials carries.
  Answer send(const ProxyRequest& request, const std::string& credential);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace guardfuzz
