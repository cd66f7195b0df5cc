#pragma once

#include "generators/proxy/proxy_source.hpp"
#include "harness/cli/run_options.hpp"
#include "targets/proxy/proxy_target.hpp"

namespace guardfuzz {

// What `proxy` and `fuzz proxy` both need to know of a proxy.
struct ProxyOptions {
  ProxyFeatures features;
  double start_timeout = ProxyLimits().start.count();

  Options options();
  // Those within --supports and --only. Throws Error if a prefix names none.
  [[nodiscard]] std::vector<const ProxySeed*> seeds_in(const ProxySource& source) const;

 private:
  std::string supported_;
  Strings only_;
};

// The proxy's command, ready to run in a sandbox. `usage` is the guardfuzz command that it is for.
GuardCommand locate_proxy(const GuardOptions& guard, const Strings& argv, std::string_view usage);

// Throws Error, with what the proxy printed, if it did not start.
void check_proxy_started(const Verdict& verdict);

}  // namespace guardfuzz
