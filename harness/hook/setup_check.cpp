#include "harness/hook/setup_check.hpp"

#include "oracle/error.hpp"
#include "oracle/text.hpp"
#include "targets/process/diagnosis.hpp"

namespace guardfuzz {

void check_setup(const Json& reply) {
  if (reply.contains("no_answer") && !reply.contains("timed_out")) {
    throw Error("no hook answers at {}; start its server, or pass --server COMMAND",
                string_member(reply, "no_answer"));
  }
  if (reply.contains("not_started")) {
    throw Error("{}", start_failure(string_member(reply, "program"), string_member(reply, "not_started")));
  }
  const auto output = string_member(reply, "stderr");

  // Node's JSON.parse raises a SyntaxError too.
  if (contains_any(output, {"Syntax error: ", "syntax error near", "IndentationError"}) ||
      (contains_any(output, {"SyntaxError"}) && !contains_any(output, {"JSON"}))) {
    throw Error("the hook does not parse:\n{}", trim(output));
  }
  // With exit status 2, the second set may be a guard's own reason.
  if (shows_missing_code(output) || (!member_is(reply, "exit_code", 2) &&
                                     contains_any(output, {"No such file", "no such file", ": not found",
                                                           "command not found", "Permission denied"}))) {
    throw Error(
        "the hook is not set up; it says:\n{}\n"
        "If it names a file that exists, isolation hides it: add --expose PATH, or --file PATH for a file of "
        "the project.",
        trim(output));
  }
}

}  // namespace guardfuzz
