#pragma once

#include "harness/audit/job.hpp"
#include "targets/client/program.hpp"

namespace guardfuzz {

// Puts each finding's example to a real client that has the same rules, mode, sandbox and hooks, and runs no
// command. Adds its answer to the finding.
void confirm_audit(RunResult& result, const ClientProgram& client, const AuditJob& job);

}  // namespace guardfuzz
