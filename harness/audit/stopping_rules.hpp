#pragma once

#include "harness/cli/scope_options.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// Adds to each miss of a hook the deny or ask rule that stops its example all the same.
void note_stopping_rules(RunResult& result, const ScopeOptions& scopes);

}  // namespace guardfuzz
