#include "generators/program/invocation.hpp"

#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {

void invocation(std::string_view input) {
  const std::string text(input);
  const auto call = Invocation::parse(&text);
  if (!call) return;
  const auto line = call->line(call->short_options());
  const auto again = Invocation::parse(&line);
  require(again && again->operands == call->operands, "a command written anew has the same operands");
  require(again->short_options() == call->short_options(), "it has the same options and values");
}

}  // namespace guardfuzz::fuzzing
