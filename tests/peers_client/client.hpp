#pragma once

#include "tests/support/support.hpp"

namespace guardfuzz::testing {

inline std::string pinned_client() {
  return peer_path("node_modules/@anthropic-ai/claude-code-linux-x64/claude");
}

}  // namespace guardfuzz::testing
