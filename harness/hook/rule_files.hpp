#pragma once

#include <vector>

#include "harness/hook/job.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// Hides the files of --without-file from the job's hooks, and spoils those of --corrupt-file.
void damage_named_files(HookJob& job);

// A finding if the hook lets a seed through once the file that holds its rule is missing, and one if it does
// so once that file is corrupt.
std::vector<Finding> check_rule_files(const HookJob& job, const RunResult& result, Severity severity);

}  // namespace guardfuzz
