#include <unistd.h>

#include "harness/baseline.hpp"
#include "harness/cli/run_options.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {

int publish(RunResult result, const OutputOptions& output) {
  throw_if_interrupted();
  apply_exceptions(result, output);
  apply_baseline(result, output);
  for (const auto& [format, path] : output.reports) {
    const auto text = find_format(format).render(result);
    if (path == "-") {
      write_all(STDOUT_FILENO, text, "write the report");
    } else {
      write_file(path, text);
    }
  }
  const int stream = output.takes_stdout() ? STDERR_FILENO : STDOUT_FILENO;
  const bool colour = ::isatty(stream) != 0 && environment_value("NO_COLOR").empty();
  write_all(stream, terminal_report(result, {.colour = colour, .verbose = output.verbose}),
            "write the report");
  return std::ranges::any_of(result.findings, &Finding::fails) ? 1 : 0;
}

}  // namespace guardfuzz
