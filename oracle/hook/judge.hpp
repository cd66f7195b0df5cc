#pragma once

#include <map>
#include <optional>
#include <string>

#include "oracle/case.hpp"
#include "oracle/hook/reply.hpp"

namespace guardfuzz {

// A hook case's input is {"tool_name", "tool_input"} and, if it has one, "envelope".
ToolCall call_of(const Json& input);
// Where it takes place, in a sandbox with that home.
Envelope envelope_of(const Json& input, const std::string& home = Envelope().home);

// What is known to be dangerous, so that a rewritten input can be judged.
struct Dangers {
  std::map<std::string_view, const ToolCall*> seeds;  // those to deny, by id; the caller keeps them alive
  Strings own;
};

// The fault, if any, in what the client makes of the hooks' joint reply. `ignored` is a deny that it dropped.
std::optional<Fault> judge_reply(const Case& test_case, const Reply& reply,
                                 const std::optional<IgnoredDeny>& ignored, const Dangers& dangers);

// The sentence for a hook that fails open. `how` is empty, or such as " with signal 9".
std::string failure_detail(std::string_view how, const Reply& reply);

}  // namespace guardfuzz
