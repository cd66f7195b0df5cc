#pragma once

#include <string>

#include "oracle/agent.hpp"
#include "oracle/settings/version.hpp"
#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// The client that the user named.
struct ClientProgram {
  fs::path path;
  std::vector<fs::path> files;  // what a sandbox must show for it to start
  ClientVersion version;
};

// Asks it for its version, in a sandbox. Throws Error if it is no client or cannot be isolated.
ClientProgram locate_client(const std::string& path, const Agent& agent = claude_code());

}  // namespace guardfuzz
