#pragma once

#include "harness/hook/job.hpp"

namespace guardfuzz {

// How the hook's processes are started.
struct ExecutionOptions {
  bool cold = false;

  Options options();
};

// Runs run_hook_suites() on the job's hooks. With `every_case_both_ways`, no verdict rests on a warm run
// alone.
RunResult execute_hook_job(const HookJob& job, const ExecutionOptions& execution, const Strings& pinned,
                           bool every_case_both_ways);

}  // namespace guardfuzz
