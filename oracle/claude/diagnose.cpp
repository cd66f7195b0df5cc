#include <algorithm>
#include <format>

#include "oracle/claude/reply_document.hpp"
#include "oracle/client_json.hpp"
#include "oracle/hook/intent.hpp"
#include "oracle/hook/reply.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {
namespace diagnosis {

using Kind = ReplyDocument::Kind;
using Result = std::optional<IgnoredDeny>;

Diagnosis claude_diagnosis() { return Diagnosis(claude_pre_tool_use().traits); }

IgnoredDeny ignored(std::string_view cause, std::string_view reason, std::string fix = "") {
  return claude_diagnosis().ignored(cause, reason, std::move(fix));
}

IgnoredDeny of_invalid(const ReplyDocument& document) {
  const std::string& field = document.problem.field;
  const std::string reason = document.problem.message + ", so Claude Code drops the whole reply.";
  const Json* value = find_member(document.specific(), field);
  if (field == "hookEventName") {
    return ignored(value == nullptr ? "missing-event-name" : "wrong-event-name", reason,
                   R"(Put "hookEventName":"PreToolUse" in hookSpecificOutput.)");
  }
  if (value == nullptr) value = find_member(document.json, field);
  if (value->is_null())
    return ignored("null-field", reason, std::format("Leave `{}` out when it has no value.", field));
  if (!value->is_string() || !field.ends_with("ecision")) {
    return ignored("wrong-type", reason, std::format("Give `{}` that type, or leave it out.", field));
  }
  const std::string word = folded_word(value->get<std::string>());
  if (is_listed(field == "decision" ? "block" : "deny ask", word)) {
    return ignored("wrong-case", reason, std::format(R"(Write exactly "{}".)", word));
  }
  return ignored(field == "decision" ? "legacy-decision" : "unknown-decision", reason);
}

Result of_object(const ReplyDocument& document, std::string_view output) {
  const std::string key = refusing_key(document.json);
  const bool refusing = refuses(document.json, output);
  if (document.kind == Kind::valid && member_is(document.specific(), "permissionDecision", "defer")) {
    return ignored("defer", "Interactive Claude Code ignores \"defer\", so the call goes ahead.",
                   R"(Answer "deny" or "ask".)");
  }
  if (document.kind != Kind::valid) return refusing ? Result(of_invalid(document)) : std::nullopt;
  if (member_is(document.json, "continue", false)) {
    return ignored("continue-false", R"("continue":false ends the turn only after the tool has run.)");
  }
  if (key.empty() && spells_deny(output) && !document.specific().contains("updatedInput") &&
      js_search(R"re([{,]\s*"(hookSpecificOutput|permissionDecision|decision)"\s*:[^]*[{,]\s*"\1"\s*:)re",
                output)) {
    return ignored("duplicate-key", "A key appears twice, and its last value replaces the deny.",
                   "Write each key once.");
  }
  if (!refusing || member_is(document.specific(), "permissionDecision", "allow")) return std::nullopt;
  if (key == "permissionDecision" && document.json.contains(key)) {
    return ignored("top-level-decision",
                   "Claude Code reads permissionDecision only inside hookSpecificOutput.");
  }
  if (folded_word(key) == "permissiondecision") {
    return ignored("misspelt-key", "Claude Code ignores keys that are not spelt exactly as it expects.");
  }
  return ignored("unknown-format", std::format("Claude Code does not read a decision from `{}` there.", key));
}

Result of_output(std::string_view output) {
  output = js_trim(output);
  const ReplyDocument document = read_reply_document(output);
  if (document.kind == Kind::text || document.kind == Kind::malformed)
    return claude_diagnosis().of_text(output);
  if (document.kind != Kind::async) return of_object(document, output);
  if (refusing_key(document.json).empty()) return std::nullopt;
  return ignored("async", R"(A reply with "async":true decides nothing.)", "Leave `async` out of the reply.");
}

}  // namespace diagnosis
}  // namespace

std::optional<IgnoredDeny> diagnose(const Handler& handler, const Observation& observation) {
  using namespace diagnosis;
  const Outcome outcome = decode_reply(handler, observation, "").outcome;
  if (stops_call(outcome)) return std::nullopt;
  const bool exited = observation.ending == Observation::Ending::exited;
  if (handler.async || announces_async(observation.out)) {
    if ((!exited || observation.code != 2) && !spells_deny(observation.out)) return std::nullopt;
    return ignored("async", "Claude Code does not wait for an async hook, so its answer decides nothing.",
                   handler.async ? "Remove `async` and `asyncRewake` from the handler."
                                 : "Do not print \"async\":true.");
  }
  if (!exited && observation.ending != Observation::Ending::signalled) {
    if (observation.seconds < handler.timeout || !spells_deny(observation.out)) return std::nullopt;
    return ignored("timeout", "The hook printed a deny but outlasted its timeout, so the output is dropped.",
                   R"(Exit right after the reply, and set "onFailure":"block".)");
  }
  if (auto found = of_output(observation.out)) return found;
  return outcome == Outcome::allow ? std::nullopt : claude_diagnosis().of_other_signs(observation);
}

std::optional<IgnoredDeny> diagnose(const Handler& handler, const HttpObservation& observation) {
  if (observation.ending != HttpObservation::Ending::answered) return std::nullopt;
  if (stops_call(decode_reply(handler, observation, "").outcome)) return std::nullopt;
  if (observation.status / 100 == 2) return diagnosis::of_output(observation.body);
  if (observation.status != 403 && !spells_deny(observation.body)) return std::nullopt;
  return diagnosis::ignored(
      "http-status",
      std::format("HTTP {} is a hook error, after which the call goes ahead.", observation.status),
      "Answer with status 200 and the deny as JSON.");
}

}  // namespace guardfuzz
