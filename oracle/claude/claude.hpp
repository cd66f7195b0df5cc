#pragma once

#include "oracle/agent.hpp"

namespace guardfuzz::claude {

// How Claude Code shows a call to a hook, routes it and starts the hook, which is the same for both of its
// events.
class ToolEvent : public Protocol {
 public:
  using Protocol::Protocol;

  [[nodiscard]] std::optional<ToolCall> encode(const Action& action, const Envelope& envelope) const override;
  [[nodiscard]] std::optional<ToolCall> tidied(const ToolCall& call, const Envelope& envelope) const override;
  [[nodiscard]] bool matches(const std::string& matcher, const std::string& tool) const override;
  [[nodiscard]] std::optional<ToolCall> route(const Handler& handler, const ToolCall& call,
                                              const Envelope& envelope) const override;
  [[nodiscard]] bool merges(const Handler& earlier, const Handler& later) const override;
  [[nodiscard]] HookStart launch(const Handler& handler, const Envelope& envelope) const override;
};

const Protocol& permission_request();

}  // namespace guardfuzz::claude
