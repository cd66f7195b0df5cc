#include "harness/hook/execution.hpp"

#include "harness/hook/suites.hpp"
#include "targets/hook/hook_target.hpp"

namespace guardfuzz {

Options ExecutionOptions::options() {
  return {switch_option("cold", "start a fresh process for every case", cold)};
}

RunResult execute_hook_job(const HookJob& job, const ExecutionOptions& /*execution*/, const Strings& pinned,
                           bool /*every_case_both_ways*/) {
  HookTarget target(job.setup);
  Engine engine(job.cases, target, job.options.run);
  return run_hook_suites(job, engine, pinned);
}

}  // namespace guardfuzz
