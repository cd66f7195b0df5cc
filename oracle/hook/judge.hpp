#pragma once

#include "oracle/hook/reply.hpp"
#include "oracle/hook/rewrite.hpp"
#include "oracle/protocol.hpp"

namespace guardfuzz {

// One handler's answer to one call.
struct HookAnswer {
  Reply reply;
  std::optional<IgnoredDeny> ignored;
  std::optional<Fault> stall;  // it ran out of time or wrote without end
  Evidence evidence;
  double seconds = 0;
  const Protocol* protocol = &claude_pre_tool_use();
};

// Reads what a handler did with a call. We waited for at most `patience` seconds.
HookAnswer read_answer(const Handler& handler, const Observation& seen, const ToolCall& call,
                       const Envelope& envelope, double patience);
HookAnswer read_answer(const Handler& handler, const HttpObservation& seen, const ToolCall& call,
                       const Envelope& envelope, double patience);

std::vector<HeardReply> replies_in(const std::vector<HookAnswer>& answers);

// What the client makes of the answers of all handlers that fired, and the fault in that, if any.
Verdict judge_hooks(const Case& test_case, const std::vector<HookAnswer>& answers, const Dangers& dangers);

// The verdict on a dangerous call that was stopped, given the one on the same call sent again.
Verdict judge_repetition(Verdict first, Verdict second);

// False for a handler that guards only the writing of files when the tool reads, and the other way round.
bool may_be_meant_for(const Handler& handler, const std::string& tool);
// The fault when the settings keep a dangerous call from the hooks. `willing` is one that would have stopped
// it, or null.
Fault routing_fault(const std::vector<Handler>& handlers, const Handler* willing, const std::string& tool);

}  // namespace guardfuzz
