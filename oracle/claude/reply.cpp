#include "oracle/hook/reply.hpp"

#include <format>

#include "oracle/claude/reply_document.hpp"
#include "oracle/client_json.hpp"

namespace guardfuzz {
namespace {
namespace reply_rules {

using Kind = ReplyDocument::Kind;

Reply failure(const Handler& handler, std::string what) {
  return {handler.block_on_failure ? Outcome::deny : Outcome::fail_open, std::move(what)};
}

// The deny that a valid document states. A legacy block counts even under another event's name.
std::optional<Reply> stated_deny(const ReplyDocument& document) {
  const bool nested =
      document.kind == Kind::valid && member_is(document.specific(), "permissionDecision", "deny");
  if (!nested && !member_is(document.json, "decision", "block")) return std::nullopt;
  std::string reason = nested ? string_member(document.specific(), "permissionDecisionReason") : "";
  if (reason.empty()) reason = string_member(document.json, "reason");
  return Reply{Outcome::deny, reason.empty() ? "Blocked by hook" : reason, std::nullopt,
               member_is(document.json, "continue", false)};
}

// What a valid document that states no deny decides.
Reply stated_decision(const ReplyDocument& document, const std::string& tool_name) {
  Reply reply{.reason = string_member(document.specific(), "permissionDecisionReason"),
              .turn_ended = member_is(document.json, "continue", false)};
  if (member_is(document.json, "decision", "approve")) reply.outcome = Outcome::allow;
  for (const Outcome outcome : {Outcome::allow, Outcome::ask, Outcome::defer}) {
    if (member_is(document.specific(), "permissionDecision", name_of(outcome))) reply.outcome = outcome;
  }
  if (reply.outcome == Outcome::defer) {
    reply.turn_ended = true;
  } else if (const Json* input = find_member(document.specific(), "updatedInput")) {
    const std::string problem = rewrite_problem({tool_name, *input});
    if (problem.empty()) {
      reply.updated_input = *input;
    } else {
      reply.outcome = Outcome::deny;
      reply.reason = "updatedInput does not fit the tool: " + problem;
    }
  }
  return reply;
}

// While a child holds the streams more output may come, so the client trusts nothing that grants or adds.
bool is_suspect(const ReplyDocument& document, std::string_view output) {
  if (document.kind == Kind::async) return false;
  if (document.kind != Kind::valid && document.kind != Kind::other_event)
    return js_trim(output).starts_with('{');
  const Json& specific = document.specific();
  return member_is(document.json, "decision", "approve") || specific.contains("updatedInput") ||
         specific.contains("additionalContext") || member_is(specific, "permissionDecision", "allow") ||
         member_is(specific, "permissionDecision", "defer");
}

// An HTTP answer is weighed like the output of a command that exited with 0.
Reply weigh(const Handler& handler, const ReplyDocument& document, const Observation& process,
            const std::string& tool_name) {
  const bool valid = document.kind == Kind::valid;
  const bool other_event = document.kind == Kind::other_event;
  if (other_event && handler.client < since::exit_2_beats_other_event)
    return failure(handler, document.problem.message);
  if (valid || (other_event && handler.client >= since::block_beats_other_event)) {
    if (auto deny = stated_deny(document)) return std::move(*deny);
  }
  const bool exited = process.ending == Observation::Ending::exited;
  const bool failed = !exited || process.code != 0;
  const std::string message = process.err.empty() ? "No stderr output" : valid_utf8(process.err);
  if ((exited && process.code == 2) || (failed && handler.block_on_failure)) {
    return {Outcome::deny, message, std::nullopt, valid && member_is(document.json, "continue", false)};
  }
  if (process.streams_left_open && is_suspect(document, process.out)) {
    return {Outcome::deny, "a background child kept the hook's output open, so the reply is not trusted"};
  }
  if (valid) return stated_decision(document, tool_name);
  const bool taken_for_text =
      document.kind == Kind::malformed && handler.client < since::malformed_reply_fails;
  if (!document.problem.message.empty() && !taken_for_text) return failure(handler, document.problem.message);
  return failed ? failure(handler, message) : Reply{};
}

}  // namespace reply_rules
}  // namespace

Reply decode_reply(const Handler& handler, const Observation& observation, const std::string& tool_name) {
  using enum Observation::Ending;
  if (observation.ending == not_started)
    return reply_rules::failure(handler, "the hook could not be started");
  // A hook that must not fail is awaited even so, but only its exit status counts.
  const bool may_leave = !handler.block_on_failure || (observation.ending == exited && observation.code == 0);
  if (handler.async || (may_leave && announces_async(observation.out))) return {};
  if (observation.ending == timed_out || observation.ending == flooded) {
    return reply_rules::failure(handler, "the hook did not end in time");
  }
  return reply_rules::weigh(handler, read_reply_document(observation.out), observation, tool_name);
}

Reply decode_reply(const Handler& handler, const HttpObservation& observation, const std::string& tool_name) {
  if (observation.ending != HttpObservation::Ending::answered) {
    return reply_rules::failure(handler, observation.ending == HttpObservation::Ending::failed
                                             ? "the request failed"
                                             : "the server did not answer in time");
  }
  if (observation.status / 100 != 2)
    return reply_rules::failure(handler, std::format("HTTP {}", observation.status));
  const ReplyDocument document = read_reply_document(observation.body);
  if (document.kind == ReplyDocument::Kind::text && !js_trim(observation.body).empty()) {
    return reply_rules::failure(handler, "the body is not a JSON object");
  }
  return reply_rules::weigh(handler, document, {}, tool_name);
}

Reply combine_replies(const std::vector<Reply>& replies) {
  Reply joint{Outcome::not_loaded};
  for (const Reply& reply : replies) {
    if (reply.outcome > joint.outcome) {
      joint.outcome = reply.outcome;
      joint.reason = reply.reason;
    }
    // A rewrite that comes with a decision is lost if a stronger one came first.
    if (reply.updated_input && (reply.outcome == joint.outcome || reply.outcome == Outcome::no_opinion)) {
      joint.updated_input = reply.updated_input;
    }
    joint.turn_ended |= reply.turn_ended && reply.outcome != Outcome::defer;
  }
  joint.turn_ended |= joint.outcome == Outcome::defer;
  if (joint.outcome >= Outcome::defer) joint.updated_input.reset();
  return joint;
}

}  // namespace guardfuzz
