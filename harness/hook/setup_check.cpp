#include "harness/hook/setup_check.hpp"

#include <format>

#include "oracle/crash.hpp"
#include "oracle/error.hpp"
#include "oracle/text.hpp"
#include "targets/sandbox/package_runners.hpp"

namespace guardfuzz {

void check_setup(const Evidence& evidence) {
  if (const auto* http = std::get_if<HttpEvidence>(&evidence);
      http != nullptr && http->seen.ending == HttpObservation::Ending::failed)
    throw Error("no hook answers at {}; start its server, or pass --server COMMAND", http->url);
  const auto* process = std::get_if<ProcessEvidence>(&evidence);
  if (process == nullptr) return;
  const auto& seen = process->seen;
  if (seen.ending == Observation::Ending::not_started)
    throw Error("{}", start_failure(process->program, errno_text(seen.code)));
  const auto& output = seen.err;
  if (shows_unfetched_package(output)) {
    throw Error(
        "the hook needs a package or an interpreter that is not in your cache; it says:\n{}\n"
        "Run the hook once yourself, with the network: guardfuzz has none.",
        trim(output));
  }

  // Node's JSON.parse raises a SyntaxError too.
  if (contains_any(output, {"Syntax error: ", "syntax error near", "IndentationError"}) ||
      (contains_any(output, {"SyntaxError"}) && !contains_any(output, {"JSON"}))) {
    throw Error("the hook does not parse:\n{}", trim(output));
  }
  // With exit status 2, the second set may be a guard's own reason.
  if (shows_missing_code(output) ||
      (seen.code != 2 && contains_any(output, {"No such file", "no such file", ": not found",
                                               "command not found", "Permission denied"}))) {
    throw Error(
        "the hook is not set up; it says:\n{}\n"
        "If it names a file that exists, isolation hides it: add --expose PATH, or --file PATH for a file of "
        "the project.",
        trim(output));
  }
}

std::string what_it_printed(const Evidence& evidence) {
  const auto* process = process_of(evidence);
  const auto printed = process == nullptr ? "" : process->err + process->out;
  return trim(printed).empty() ? "" : std::format("It printed:\n{}\n", abbreviate(trim(printed), 2000));
}

}  // namespace guardfuzz
