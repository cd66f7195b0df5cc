#pragma once

#include "generators/proxy/proxy_source.hpp"
#include "harness/cli/command.hpp"
#include "targets/proxy/proxy_target.hpp"

namespace guardfuzz {

// What `proxy` and `fuzz proxy` both need to know of a proxy.
struct ProxyOptions {
  ProxyFeatures features;
  double start_timeout = ProxyLimits().start.count();

  Options options();

 private:
  std::string supported_;
};

}  // namespace guardfuzz
