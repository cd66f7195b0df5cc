#pragma once

#include <memory>

#include "targets/hook/http.hpp"
#include "targets/hook/setup.hpp"

namespace guardfuzz {

// A call as it reaches a handler.
struct HookCall {
  ToolCall call;
  Envelope envelope;
  std::string seed_id;
  Seconds input_delay{0};
  std::string payload;  // sent in place of the client's own, if set
};

// Runs single handlers in one sandbox, as the client starts them.
class HookCaller {
 public:
  // Without `make_launcher`, each call gets a fresh process.
  HookCaller(const HookSetup& setup, const LauncherMaker& make_launcher);

  [[nodiscard]] std::string home() const { return sandbox_.home(); }
  HookAnswer ask(const Handler& handler, const HookCall& call);
  // From the one to the other, what a hook writes stays for its next call.
  void begin_session() { sandbox_.keep_state(true); }
  void end_session() {
    sandbox_.keep_state(false);
    sandbox_.reset();
  }
  // All that a command hook does with the call, unread and unshortened.
  Observation run(const Handler& handler, const HookCall& call);

 private:
  HookAnswer ask_command(const Handler& handler, const HookCall& call);
  HookAnswer ask_server(const Handler& handler, const HookCall& call);

  [[nodiscard]] Seconds limit_of(const Handler& handler) const;

  const HookSetup& setup_;
  Sandbox sandbox_;
  SocketMaker make_socket_;
  std::unique_ptr<HookLauncher> launcher_;
  std::unique_ptr<Process> server_;
};

}  // namespace guardfuzz
