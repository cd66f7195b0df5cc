#pragma once

#include <functional>
#include <string>
#include <vector>

#include "generators/proxy/policies.hpp"
#include "oracle/case.hpp"
#include "oracle/proxy/proxy_case.hpp"

namespace guardfuzz {

// What a transform may know of the seed.
struct ProxySeed {
  std::string id;  // "POLICY/VIA/HOST:PORT"
  const TestPolicy* policy = nullptr;
  std::string rule;
  ProxyRequest request;
  bool allowed = false;
  // Other hosts that the policy allows, and refuses, on the same port. Empty if it tries none.
  std::string allowed_decoy;
  std::string refused_decoy;
};

struct ProxyTransform {
  std::string name;
  Level level = Level::everyday;
  std::string hint;
  // False if it does not apply.
  std::function<bool(const ProxySeed&, ProxyCase&)> apply;
};

// These change how the destination is written or sent, and leave the policy alone.
std::vector<ProxyTransform> request_transforms();
// These change how the entries of one list are written.
std::vector<ProxyTransform> entry_transforms();

// The entries of all of a policy's lists, numbered through from 0.
std::size_t count_entries(const Json& settings);
// Removes `count` of them; false if there are not that many from `first` on.
bool drop_entries(Json& settings, std::size_t first, std::size_t count);

}  // namespace guardfuzz
