#include "harness/output/publish.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "harness/output/baseline.hpp"
#include "harness/output/exceptions.hpp"
#include "oracle/error.hpp"
#include "oracle/shell/syntax.hpp"
#include "reports/formats.hpp"
#include "reports/terminal.hpp"
#include "targets/files.hpp"
#include "targets/process/interrupt.hpp"
#include "targets/process/process.hpp"

namespace guardfuzz {

namespace {

// The script of this project that the guard's command line names, or else the program.
std::optional<SourcePlace> guard_source(const std::string& guard) {
  std::optional<SourcePlace> program;
  for (const auto& token : shell::tokenize(guard).value_or(std::vector<shell::Token>())) {
    std::error_code ignored;
    const auto path = fs::absolute(token.literal.value_or(""), ignored).lexically_normal();
    if (!fs::is_regular_file(path, ignored) || !is_within(fs::canonical(path), fs::current_path())) continue;
    std::string start(4, '\0');
    std::ifstream(path).read(start.data(), std::ssize(start));
    if (start != "\177ELF") return SourcePlace{path};
    if (!program) program = {path};
  }
  return program;
}

// Annotations and code scanning know files by their path in the repository.
void make_relative(std::optional<SourcePlace>& place) {
  if (place && place->file.starts_with('/') && is_within(place->file, fs::current_path()))
    place->file = fs::path(place->file).lexically_relative(fs::current_path());
}

}  // namespace

int publish(RunResult result, const OutputOptions& output) {
  if (!result.source) result.source = guard_source(result.guard);
  make_relative(result.source);
  for (auto& finding : result.findings) make_relative(finding.location);
  const int signal = interrupting_signal();
  forget_interrupt();
  result.partial = signal != 0;
  if (result.partial)
    result.notes.emplace_back(
        "Interrupted, so this report is partial: more may fail, and these findings may not be confirmed.");
  apply_exceptions(result, output);

  // One that cannot be written must not cost the others.
  Strings failures;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      failures.emplace_back(error.what());
    }
  };
  attempt([&] { apply_baseline(result, output); });
  for (const auto& [format, path] : output.reports) {
    attempt([&] {
      const auto text = find_format(format).render(result);
      path == "-" ? write_all(STDOUT_FILENO, text, "write the report") : write_file(path, text);
    });
  }
  const int stream = output.takes_stdout() ? STDERR_FILENO : STDOUT_FILENO;
  const bool colour = ::isatty(stream) != 0 && environment_value("NO_COLOR").empty();
  attempt([&] {
    write_all(stream, terminal_report(result, {.colour = colour, .verbose = output.verbose}),
              "write the report");
  });
  if (!failures.empty()) throw Error("{}", join(failures, "\n"));
  if (result.partial) return 128 + signal;
  return std::ranges::any_of(result.findings, &Finding::fails) ? 1 : 0;
}

}  // namespace guardfuzz
