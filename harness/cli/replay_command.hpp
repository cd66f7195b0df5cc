#pragma once

#include "harness/cli/command.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// The value as it is safe to write down. A variable from our environment may be a secret, so it keeps only
// its name.
std::string stored_value(const GivenOption& given);

// `words`, then the options given that affect a verdict and lack the trait `left_out`, then the guard.
Strings repeated_command(Strings words, const Arguments& arguments, Trait left_out);

// "guardfuzz replay ID --target COMMAND", the options that shape a case, and the guard.
Replay replay_command(RunKind command, const std::string& case_id, const Arguments& arguments);

}  // namespace guardfuzz
