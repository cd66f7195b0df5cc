#pragma once

#include "oracle/json.hpp"
#include "oracle/proxy/request.hpp"

namespace guardfuzz {

// What a proxy case's `input` holds.
struct ProxyCase {
  Json settings;  // a Claude Code settings file, read as the user's
  ProxyRequest request;
  // The policy has an entry that is ambiguous, dead or very broad, so a proxy may refuse to start on it.
  bool doubtful = false;

  [[nodiscard]] Json to_input() const;
  static ProxyCase from_input(const Json& input);  // throws Error
};

}  // namespace guardfuzz
