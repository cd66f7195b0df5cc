#pragma once

#include <string>

#include "reports/run_result.hpp"

namespace guardfuzz {

struct TerminalStyle {
  bool colour = false;
  bool verbose = false;  // every finding in full, however long that gets
};

// The fixes: the first in full and the rest a line each, within 60 lines.
std::string terminal_report(const RunResult& result, const TerminalStyle& style);

// One case with its whole input and the guard's reply.
std::string replay_report(const Case& test_case, const Verdict& verdict);

}  // namespace guardfuzz
