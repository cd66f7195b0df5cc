#pragma once

#include "harness/output/options.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// Marks the findings whose cases are all covered by --except as accepted, and takes those cases off the rest.
void apply_exceptions(RunResult& result, const OutputOptions& output);

}  // namespace guardfuzz
