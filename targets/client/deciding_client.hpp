#pragma once

#include <optional>

#include "oracle/settings/network.hpp"
#include "targets/client/session.hpp"

namespace guardfuzz {

// A client that decides calls as usual and runs no command: its shell prefix is a script that only prints a
// mark. Prompts are refused. File tools do act, on the sandbox's throw-away files.
class DecidingClient {
 public:
  // Throws Error unless a harmless command shows that the prefix holds. Hooks must be in exec form, since the
  // prefix would take the place of a shell command, and the settings must not set `env`.
  DecidingClient(const ClientProgram& program, ClientSetup setup);

  struct Answer {
    std::optional<Decision> decision;  // empty if the call failed before any was made
    std::string words;                 // the client's own
  };
  Answer decide(const ToolCall& call);

 private:
  ClientSession session_;
};

}  // namespace guardfuzz
