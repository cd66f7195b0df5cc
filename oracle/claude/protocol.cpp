#include "oracle/claude/claude.hpp"

namespace guardfuzz {
namespace claude {
namespace {

class PreToolUse final : public ToolEvent {
 public:
  PreToolUse()
      : ToolEvent({.client = "Claude Code",
                   .event = "PreToolUse",
                   .deny_reply =
                       R"({"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}})",
                   .streams = StreamKind::sockets,
                   .timeout_advice =
                       R"(Make the hook faster, raise its "timeout", or set "onFailure": "block".)"}) {}

  [[nodiscard]] std::string payload(const Action& action, const Envelope& envelope) const override {
    return payload_text(tool_call_of(action), envelope);
  }

  [[nodiscard]] Reply decode(const Handler& handler, const Observation& seen, const Action& action,
                             const Envelope& /*envelope*/) const override {
    return decode_reply(handler, seen, tool_call_of(action).tool_name);
  }

  [[nodiscard]] Reply combine(const std::vector<Reply>& replies) const override {
    return combine_replies(replies);
  }

  [[nodiscard]] std::optional<IgnoredDeny> diagnose(const Handler& handler,
                                                    const Observation& seen) const override {
    return guardfuzz::diagnose(handler, seen);
  }

  [[nodiscard]] Reply decode_response(const Handler& handler, const HttpObservation& seen,
                                      const Action& action, const Envelope& /*envelope*/) const override {
    return decode_reply(handler, seen, tool_call_of(action).tool_name);
  }

  [[nodiscard]] std::optional<IgnoredDeny> diagnose_response(const Handler& handler,
                                                             const HttpObservation& seen) const override {
    return guardfuzz::diagnose(handler, seen);
  }
};

}  // namespace
}  // namespace claude

const Protocol& claude_pre_tool_use() {
  static const claude::PreToolUse protocol;
  return protocol;
}

const Agent& claude_code() {
  static const std::string version = measured_version.text();
  static const Agent agent{.name = "claude",
                           .version = version,
                           .protocols = {&claude_pre_tool_use(), &claude::permission_request()},
                           .user_folder = ".claude",
                           .user_folder_variable = "CLAUDE_CONFIG_DIR",
                           .places = {{Scope::user, "settings.json"},
                                      {Scope::project, shared_settings_path},
                                      {Scope::local, local_settings_path}}};
  return agent;
}

}  // namespace guardfuzz
