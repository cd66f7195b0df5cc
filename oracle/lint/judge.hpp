#pragma once

#include "oracle/case.hpp"

namespace guardfuzz {

// The verdict on a linter's run. It flags a file if `pattern` matches its output or, without one, if it exits
// with an error.
Verdict judge_linter(const Case& test_case, const Observation& seen, const std::string& pattern,
                     double timeout);

}  // namespace guardfuzz
