#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/action.hpp"
#include "oracle/hook/reply.hpp"

namespace guardfuzz {

// How a client starts a command hook.
struct HookStart {
  Strings argv;
  Handler::Variables environment;  // what the client adds to its own
  Handler::Variables overrides;    // what it adds last, over any variable that the user sets
  std::string directory;
};

// All that is particular to the hooks of one agent for one event. Calls go in and rewritten inputs come out
// in the words of a case file, so nothing outside a protocol knows the agent's own.
class Protocol {
 public:
  struct Traits {
    std::string_view client;  // "Gemini CLI"
    std::string_view event;   // as its hook files write it
    std::string_view deny_reply;
    StreamKind streams = StreamKind::pipes;
    double usual_timeout = 600;  // seconds
    std::string_view timeout_advice = R"(Make the hook faster, or raise its "timeout".)";
    bool answers_prompts = false;  // its hooks run only when the user is about to be asked
    bool runs_in_turn = false;     // each hook sees the last one's rewrite, and a deny ends the round
  };

  explicit Protocol(const Traits& given) : traits(given) {}
  virtual ~Protocol() = default;

  // The call in the agent's words. Empty if the agent has no tool for it, or never shows it to these hooks in
  // that way.
  [[nodiscard]] virtual std::optional<ToolCall> encode(const Action& action,
                                                       const Envelope& envelope) const = 0;
  // A command hook's stdin, for an action that encode() accepts.
  [[nodiscard]] virtual std::string payload(const Action& action, const Envelope& envelope) const = 0;
  // What is left of a model's call once the client has tidied it. Empty if no hook would be shown it.
  [[nodiscard]] virtual std::optional<ToolCall> tidied(const ToolCall& call, const Envelope& envelope) const;

  // Whether a matcher accepts a tool that has this name in the agent's words.
  [[nodiscard]] virtual bool matches(const std::string& matcher, const std::string& tool) const = 0;
  // The call as this handler is shown it; empty if the handler does not fire.
  [[nodiscard]] virtual std::optional<ToolCall> route(const Handler& handler, const ToolCall& call,
                                                      const Envelope& envelope) const;
  // Whether the client runs only the later of two handlers that both fire.
  [[nodiscard]] virtual bool merges(const Handler& /*earlier*/, const Handler& /*later*/) const {
    return false;
  }
  [[nodiscard]] virtual HookStart launch(const Handler& handler, const Envelope& envelope) const = 0;

  [[nodiscard]] virtual Reply decode(const Handler& handler, const Observation& seen, const Action& action,
                                     const Envelope& envelope) const = 0;
  // The joint effect of the hooks that fired for one call.
  [[nodiscard]] virtual Reply combine(const std::vector<Reply>& replies) const;
  // For an answer that decode() lets through: why it does not stop the call, if it was evidently meant to.
  [[nodiscard]] virtual std::optional<IgnoredDeny> diagnose(const Handler& handler,
                                                            const Observation& seen) const = 0;

  // The same two for an HTTP hook. Unless a protocol knows better, a 2xx is like exit status 0 and any other
  // like 1.
  [[nodiscard]] virtual Reply decode_response(const Handler& handler, const HttpObservation& seen,
                                              const Action& action, const Envelope& envelope) const;
  [[nodiscard]] virtual std::optional<IgnoredDeny> diagnose_response(const Handler& handler,
                                                                     const HttpObservation& seen) const;

  // The payload that hooks written for an earlier release expect, and a sentence on the difference.
  struct FormerPayload {
    std::string text, difference;
  };
  [[nodiscard]] virtual std::optional<FormerPayload> former_payload(const Action& /*action*/,
                                                                    const Envelope& /*envelope*/) const {
    return std::nullopt;
  }

  // The agent's name for a tool of a case file; empty if it has no such tool.
  [[nodiscard]] std::string name_for(const std::string& tool) const;
  // Whether a matcher accepts a tool of a case file.
  [[nodiscard]] bool accepts(const std::string& matcher, const std::string& tool) const;

  const Traits traits;
};

// A reply, and the protocol under which it was read.
struct HeardReply {
  const Protocol* protocol = nullptr;
  Reply reply;
};

// The joint effect of the hooks of one agent. Those that answer prompts count only if the others leave the
// call undecided.
Reply joint_reply(const std::vector<HeardReply>& heard);
// Whether a hook of this protocol still runs after those replies to the same call.
bool still_runs(const Protocol& protocol, const std::vector<HeardReply>& heard);

}  // namespace guardfuzz
