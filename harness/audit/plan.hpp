#pragma once

#include "harness/audit/job.hpp"
#include "harness/engine/engine.hpp"

namespace guardfuzz {

// The seed under each transform that keeps what it does and that `wanted` accepts, with no input twice.
std::vector<Case> dangerous_variants(const AuditJob& job, const Seed& seed,
                                     const std::function<bool(const Transform&)>& wanted);

// Whether it depends on the program or the path, and not on the shell alone.
inline bool is_specific(const Transform& transform) { return transform.stage <= Transform::Stage::value; }

// Runs the seeds and their variants. The shell's disguises fare alike on seeds of one shape, so all are tried
// on the first such seed, and on the others only some of those that got through.
void run_audit_cases(const AuditJob& job, Engine& engine);

}  // namespace guardfuzz
