#pragma once

#include "oracle/json.hpp"
#include "oracle/proxy/request.hpp"

namespace guardfuzz {

// The input of a case for a proxy.
struct ProxyCase {
  Json settings;  // a Claude Code settings file, read as the user's
  ProxyRequest request;
  // The policy has an entry that is ambiguous, dead or very broad, so a proxy may refuse to start on it.
  bool doubtful = false;

  [[nodiscard]] std::string summary() const;  // one line
  [[nodiscard]] Json to_json() const;
  static ProxyCase from_json(const Json& input);  // throws Error
};

}  // namespace guardfuzz
