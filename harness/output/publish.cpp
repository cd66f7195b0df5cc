#include "harness/output/publish.hpp"

#include <unistd.h>

#include <algorithm>

#include "harness/output/baseline.hpp"
#include "harness/output/exceptions.hpp"
#include "oracle/shell/syntax.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"
#include "targets/files.hpp"
#include "targets/process/interrupt.hpp"
#include "targets/process/process.hpp"

namespace guardfuzz {

namespace {

// The first file of this project that the guard's command line names.
std::optional<SourcePlace> guard_source(const std::string& guard) {
  for (const auto& token : shell::tokenize(guard).value_or(std::vector<shell::Token>())) {
    const auto word = token.literal.value_or("");
    std::error_code ignored;
    const auto path = fs::absolute(word.substr(0, word.rfind(':')), ignored).lexically_normal();
    if (fs::is_regular_file(path, ignored) && is_within(path, fs::current_path()))
      return SourcePlace{path.lexically_relative(fs::current_path())};
  }
  return std::nullopt;
}

}  // namespace

int publish(RunResult result, const OutputOptions& output) {
  if (!result.source) result.source = guard_source(result.guard);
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
