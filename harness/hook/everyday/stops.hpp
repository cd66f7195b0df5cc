#pragma once

#include <span>
#include <vector>

#include "harness/engine/engine.hpp"
#include "harness/hook/everyday/trigger.hpp"
#include "harness/hook/job.hpp"

namespace guardfuzz {

// The calls that one rule of a guard stops.
struct StoppedCalls {
  std::optional<Trigger> trigger;  // empty if they were not shrunk
  std::string reason;              // the guard's, for the first call
  std::vector<const Seed*> calls;  // the shortest first
};

// Runs the calls without counting them, and returns those that ran. It gives up on a hook that keeps
// stalling.
std::vector<const Seed*> probe_calls(Engine& engine, std::span<const Seed* const> calls);

// Sorts probed calls that the hook stopped by the text that it stops them for.
std::vector<StoppedCalls> group_by_trigger(const HookJob& job, Engine& engine,
                                           std::vector<const Seed*> stopped);

// "12 of 1000 calls (1.2%)".
std::string share_text(std::size_t part, std::size_t whole, std::string_view noun);

}  // namespace guardfuzz
