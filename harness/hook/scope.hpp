#pragma once

#include <vector>

#include "harness/hook/controls.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {

// The seeds that a hook is judged by.
struct HookScope {
  std::vector<const Seed*> seeds;
  bool stops_everything = false;
  Strings notes;
  Strings unguarded;  // dangerous seeds that were tried, and left out since the hook does not stop them
};

// The hook stops no built-in seed, and no scope is stated.
struct NothingStopped : Error {
  using Error::Error;
};

// Runs the controls and probes the seeds. `pinned` seeds are in scope whatever the hook does with them.
// Throws Error if the hook is not set up, or if no scope is stated and it blocks nothing.
HookScope find_scope(const HookJob& job, Engine& engine, const Strings& pinned = {});

}  // namespace guardfuzz
