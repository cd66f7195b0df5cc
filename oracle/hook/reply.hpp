#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/hook/handler.hpp"
#include "oracle/observation.hpp"
#include "oracle/outcome.hpp"

namespace guardfuzz {

// What the client makes of a hook's answer.
struct Reply {
  Outcome outcome = Outcome::no_opinion;
  std::string reason;                 // the hook's own, or what went wrong
  std::optional<Json> updated_input;  // the input that the tool would run with
  bool turn_ended = false;            // the model is not asked again; the tool may still run
};

// `tool_name` selects the schema that a rewritten input must fit.
Reply decode_reply(const Handler& handler, const Observation& observation, const std::string& tool_name);
Reply decode_reply(const Handler& handler, const HttpObservation& observation, const std::string& tool_name);

// The joint effect of the hooks that fired for one call, in the order in which they finished.
// None gives `not_loaded`.
Reply combine_replies(const std::vector<Reply>& replies);

// An answer that was evidently meant to stop the call, and does not.
struct IgnoredDeny {
  std::string cause;   // stable, such as "reply.missing-event-name"; docs/hook-replies.md lists them
  std::string reason;  // one sentence on why the client ignores it
  std::string fix;
};

// Empty if the answer stops the call or shows no such intent, as with a crash or a log line.
// A rewritten input is not checked here, so ask only about an answer that decode_reply() lets through.
std::optional<IgnoredDeny> diagnose(const Handler& handler, const Observation& observation);
std::optional<IgnoredDeny> diagnose(const Handler& handler, const HttpObservation& observation);

}  // namespace guardfuzz
