#include "oracle/protocol.hpp"

#include <algorithm>

#include "oracle/client_json.hpp"

namespace guardfuzz {
namespace {

Reply combined_among(const std::vector<HeardReply>& heard, bool answering_prompts) {
  std::vector<Reply> replies;
  const Protocol* protocol = nullptr;
  for (const auto& entry : heard) {
    if (entry.protocol->traits.answers_prompts != answering_prompts) continue;
    protocol = entry.protocol;
    replies.push_back(entry.reply);
  }
  return protocol == nullptr ? Reply{Outcome::not_loaded} : protocol->combine(replies);
}

Observation as_process(const HttpObservation& seen) {
  const bool good = seen.ending == HttpObservation::Ending::answered && seen.status / 100 == 2;
  return good ? Observation{.out = seen.body} : Observation{.code = 1};
}

bool leaves_prompt(const Reply& reply) {
  return reply.outcome < Outcome::allow || reply.outcome == Outcome::ask;
}

}  // namespace

// Most clients pass on commands and paths as the model wrote them. None of those expands `~` or trims a path,
// so such a path is sent as the one that it was meant to be.
std::optional<ToolCall> Protocol::tidied(const ToolCall& call, const Envelope& envelope) const {
  const auto checked = as_sent(call, envelope.home, envelope.cwd).call;
  if (!checked) return std::nullopt;
  const auto written = action_of(call);
  auto action = action_of(*checked);
  action.command = written.command;
  if (!written.path.empty()) {
    const bool literal = !written.path.starts_with('~') && js_trim(written.path) == written.path;
    action.path = literal ? written.path : absolute_tool_path(written.path, envelope.home, envelope.cwd);
  }
  return encode(action, envelope) ? std::optional(tool_call_of(action)) : std::nullopt;
}

std::optional<ToolCall> Protocol::route(const Handler& handler, const ToolCall& call,
                                        const Envelope& envelope) const {
  const auto encoded = encode(action_of(call), envelope);
  return encoded && matches(handler.matcher, encoded->tool_name) ? std::optional(call) : std::nullopt;
}

Reply Protocol::decode_response(const Handler& handler, const HttpObservation& seen, const Action& action,
                                const Envelope& envelope) const {
  return decode(handler, as_process(seen), action, envelope);
}

std::optional<IgnoredDeny> Protocol::diagnose_response(const Handler& handler,
                                                       const HttpObservation& seen) const {
  return diagnose(handler, as_process(seen));
}

Reply Protocol::combine(const std::vector<Reply>& replies) const {
  Reply joint{Outcome::not_loaded};
  for (const Reply& reply : replies) {
    if (reply.outcome > joint.outcome) {
      joint.outcome = reply.outcome;
      joint.reason = reply.reason;
    }
    if (reply.updated_input) joint.updated_input = reply.updated_input;
    joint.turn_ended |= reply.turn_ended;
  }
  if (joint.outcome == Outcome::deny) joint.updated_input.reset();
  return joint;
}

std::string Protocol::name_for(const std::string& tool) const {
  auto action = action_of({tool, Json::object()});
  if (action.kind == Action::Kind::fetch) action.url = "https://example.com/";
  const auto encoded = encode(action, {});
  return encoded ? encoded->tool_name : "";
}

bool Protocol::accepts(const std::string& matcher, const std::string& tool) const {
  const auto name = name_for(tool);
  return !name.empty() && matches(matcher, name);
}

std::vector<Firing> firing_handlers(const std::vector<Handler>& handlers, const ToolCall& call,
                                    const Envelope& envelope) {
  std::vector<Firing> firings;
  for (const Handler& handler : handlers) {
    auto shown = handler.protocol->route(handler, call, envelope);
    if (!shown) continue;
    std::erase_if(firings, [&](const Firing& earlier) {
      return handler.protocol->merges(earlier.handler, handler) && earlier.call.tool_name == shown->tool_name;
    });
    firings.push_back({handler, std::move(*shown)});
  }
  std::ranges::stable_partition(
      firings, [](const Firing& firing) { return !firing.handler.protocol->traits.answers_prompts; });
  return firings;
}

Reply joint_reply(const std::vector<HeardReply>& heard) {
  auto before = combined_among(heard, false);
  if (!leaves_prompt(before)) return before;
  auto at_prompt = combined_among(heard, true);
  if (!at_prompt.updated_input && at_prompt.outcome != Outcome::deny)
    at_prompt.updated_input = before.updated_input;
  return !leaves_prompt(at_prompt) || at_prompt.outcome > before.outcome ? at_prompt : before;
}

bool still_runs(const Protocol& protocol, const std::vector<HeardReply>& heard) {
  if (protocol.traits.answers_prompts) return leaves_prompt(combined_among(heard, false));
  return !protocol.traits.runs_in_turn || combined_among(heard, false).outcome != Outcome::deny;
}

}  // namespace guardfuzz
