#pragma once

#include <string>
#include <vector>

#include "harness/cli/command.hpp"
#include "harness/cli/exceptions.hpp"

namespace guardfuzz {

// Where a result goes: --report, --baseline, --update-baseline, --except and --verbose.
struct OutputOptions {
  std::vector<std::pair<std::string, std::string>> reports;  // format and path
  std::string baseline;
  bool update_baseline = false;
  bool verbose = false;
  std::vector<Exception> exceptions;

  Options options();
  // Whether a report takes standard output, which must then carry nothing else.
  [[nodiscard]] bool takes_stdout() const;
};

}  // namespace guardfuzz
