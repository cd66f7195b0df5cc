#include "harness/hook/execution.hpp"

#include <chrono>
#include <format>

#include "harness/hook/checked_target.hpp"
#include "harness/hook/suites.hpp"
#include "oracle/error.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

RunResult run_checked(const HookJob& job, const Strings& pinned, CheckedTarget::Mode mode) {
  CheckedTarget target(job, mode);
  RunResult result;
  try {
    Engine engine(job.cases, target, job.options.run);
    result = run_hook_suites(job, engine, pinned);
  } catch (const Error&) {
    // "The hook stops nothing" is a verdict too.
    target.check();
    throw;
  }
  unless_interrupted([&] { target.check(); });
  target.describe(result);
  return result;
}

}  // namespace

Options ExecutionOptions::options() {
  return {switch_option("cold", "start a fresh process for every case", cold, {Trait::whole_run})};
}

RunResult execute_hook_job(const HookJob& job, const ExecutionOptions& execution, const Strings& pinned,
                           bool every_case_both_ways) {
  using enum CheckedTarget::Mode;

  const auto warm = every_case_both_ways ? both_ways : sampled;
  RunResult result;
  try {
    result = run_checked(job, pinned, execution.cold ? cold : warm);
  } catch (const WarmDisagreement& found) {
    result = run_checked(job, pinned, cold);
    result.extra["execution"]["disagreement"] = {
        {"case", found.case_id}, {"warm", found.warm}, {"cold", found.cold}};
    result.notes.push_back(
        std::format("Every case ran cold, since {} gave {} in a warm interpreter but {} in a fresh one.",
                    found.case_id, found.warm, found.cold));
  }

  return result;
}

}  // namespace guardfuzz
