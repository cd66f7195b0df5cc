#pragma once

#include "harness/hook/job.hpp"

namespace guardfuzz {

// Gives each finding the change to the guard that would clear it, and the line that it concerns.
void find_remedies(const HookJob& job, RunResult& result);

}  // namespace guardfuzz
