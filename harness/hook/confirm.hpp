#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "oracle/hook/handler.hpp"
#include "reports/run_result.hpp"
#include "targets/client/program.hpp"
#include "targets/sandbox/installation.hpp"

namespace guardfuzz {

// Starts what the hooks need in a new sandbox, such as an HTTP hook's server, and returns what keeps it
// alive.
using SandboxPreparation = std::function<std::shared_ptr<void>(Sandbox&)>;

// Replays each finding's case through the real client, with these hooks, and never lets the call run.
// Sets extra["confirmation"] to "confirmed", "contradicted" or "unconfirmed", says why in `detail`, and adds
// a note with the counts. With no handlers, `guard.argv` is the one hook. Throws Error without isolation.
void confirm_findings(RunResult& result, const ClientProgram& client, const GuardCommand& guard,
                      std::vector<Handler> handlers, const SandboxPreparation& prepare = {});

}  // namespace guardfuzz
