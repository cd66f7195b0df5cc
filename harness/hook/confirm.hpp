#pragma once

#include "reports/run_result.hpp"
#include "targets/client/program.hpp"
#include "targets/hook/setup.hpp"

namespace guardfuzz {

// Replays each finding's case through the real client, with these hooks, and never lets the call run.
// Sets extra["confirmation"] to "confirmed", "contradicted" or "unconfirmed", says why in `remark`, and adds
// a note with the counts. Throws Error without isolation.
void confirm_findings(RunResult& result, const ClientProgram& client, const HookSetup& hooks);

}  // namespace guardfuzz
