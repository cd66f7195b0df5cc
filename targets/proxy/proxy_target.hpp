#pragma once

#include <memory>

#include "targets/sandbox/installation.hpp"
#include "targets/target.hpp"

namespace guardfuzz {

struct ProxyLimits {
  Seconds answer{10};             // for one request
  Seconds start{30};              // until the port accepts
  bool cold = false;              // a fresh process for every case, not only for every policy
  bool watch_every_case = false;  // for what comes after the answer; see has_new_suspects()
};

// A proxy under test. Each runner has a test network of its own, and keeps the proxy running for as long
// as cases have the same settings.
class ProxyTarget : public Target {
 public:
  ProxyTarget(GuardCommand command, const ProxyLimits& limits);
  ~ProxyTarget() override;

  std::unique_ptr<Runner> open() override;

  // Waiting after every answer would take minutes, so a proxy that forwards a request or dies a moment after
  // answering is noticed only during a later case. The earlier request then becomes a suspect, and is
  // watched whenever it runs again. True if there are new suspects since the last call.
  bool has_new_suspects();

  // After a few hangs, the others get less time. This restores the full limit.
  void forget_hangs();

  struct Shared;

 private:
  std::unique_ptr<Shared> shared_;
};

}  // namespace guardfuzz
