#pragma once

#include "harness/output/options.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// Applies the baseline, writes the reports, prints the terminal report, and returns the exit status.
// After Ctrl-C, the result is marked as partial.
int publish(RunResult result, const OutputOptions& output);

}  // namespace guardfuzz
