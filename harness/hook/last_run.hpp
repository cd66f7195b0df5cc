#pragma once

#include "harness/hook/conceal.hpp"
#include "harness/hook/job.hpp"

namespace guardfuzz {

// The cases that the last run of this hook failed on, kept in the user's cache, so that the author hears
// first of all whether an edit has worked. Nothing else depends on the file, so one that cannot be read or
// written is passed over.

// Runs them, and says on standard error which fixes are made.
void retry_last_failures(const HookJob& job, const Concealer& concealer);
// `result` must be concealed.
void remember_failures(const HookJob& job, const RunResult& result);

}  // namespace guardfuzz
