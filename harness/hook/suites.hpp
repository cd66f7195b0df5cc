#pragma once

#include "harness/engine/engine.hpp"
#include "harness/hook/job.hpp"

namespace guardfuzz {

// The whole test of a hook on one engine: controls, seeds, the variants of the seeds that it gets right, and
// findings. `pinned` seeds are in scope whatever the hook does with them.
RunResult run_hook_suites(const HookJob& job, Engine& engine, const Strings& pinned);

// The arguments with which `replay` makes that case again.
Arguments arguments_for(const HookJob& job, const Case& test_case);

// A finding for each helper program, such as jq, without which the hook lets a seed through that it now
// stops.
std::vector<Finding> check_helpers(const HookJob& job, const RunResult& result, Severity severity);

}  // namespace guardfuzz
