#pragma once

#include "harness/cli/command.hpp"
#include "reports/run_result.hpp"
#include "targets/client/program.hpp"
#include "targets/hook/setup.hpp"

namespace guardfuzz {

BOOST_DEFINE_ENUM_CLASS(ClientStatus, confirmed, contradicted, unconfirmed)

// What a client makes of a finding.
struct ClientAnswer {
  ClientStatus status = ClientStatus::unconfirmed;
  std::string sentence;
};

Option confirm_option(std::string& client_path);

// Adds each answer to its finding, and a note with the counts.
void confirm_each(RunResult& result, const ClientProgram& client,
                  const std::function<ClientAnswer(const Finding&)>& ask);

// Replays each finding's case through the real client, with these hooks, and never lets the call run.
// Sets extra["confirmation"] to "confirmed", "contradicted" or "unconfirmed", says why in `remark`, and adds
// a note with the counts. Throws Error without isolation.
void confirm_findings(RunResult& result, const ClientProgram& client, const HookSetup& hooks);

}  // namespace guardfuzz
