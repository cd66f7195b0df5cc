#pragma once

#include <vector>

#include "generators/proxy/proxy_source.hpp"
#include "harness/cli/run_options.hpp"
#include "targets/proxy/proxy_target.hpp"

namespace guardfuzz {

struct ProxyPlan {
  ProxyFeatures features;
  std::vector<const ProxySeed*> seeds;
  Level level = Level::disguised;
  RunOptions run;
};

// Runs the seeds, then the variants of those that the proxy got right, and shrinks each finding's request
// and policy. Throws Error if the proxy does not start on the simplest policy.
RunResult run_proxy_plan(const ProxySource& source, ProxyTarget& target, const ProxyPlan& plan,
                         const Arguments& arguments);

}  // namespace guardfuzz
