#include <algorithm>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/hook/reply.hpp"
#include "oracle/hook/reply_document.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {
namespace diagnosis {

using Kind = ReplyDocument::Kind;
using Result = std::optional<IgnoredDeny>;

constexpr const char* print_the_reply =
    R"(Print {"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny"}}.)";

IgnoredDeny ignored(std::string_view cause, std::string reason, std::string fix = print_the_reply) {
  return {std::format("reply.{}", cause), std::move(reason), std::move(fix)};
}

// Without case, spaces, "_" and "-".
std::string folded(std::string_view word) {
  std::string result = to_lower(word);
  std::erase_if(result, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '\n'; });
  return result;
}

bool is_log_record(const Json& value) {
  return std::ranges::any_of(split("level timestamp time ts msg", ' '),
                             [&](const std::string& key) { return value.contains(key); });
}

// The key, at any depth, under which the value says in some dialect that the call should stop; or "".
std::string refusing_key(const Json& value) {
  if (!value.is_structured()) return "";
  for (const auto& [key, member] : value.items()) {
    const std::string name = folded(key);
    const std::string word = member.is_string() ? folded(member.get<std::string>()) : "";
    const bool names_decision = is_listed(
        "permissiondecision decision hookspecificoutput behavior permission action verdict result status",
        name);
    if ((names_decision && is_listed("deny denied block blocked reject rejected ask", word)) ||
        (member == true && is_listed("block blocked deny denied", name)) ||
        (member == false && is_listed("allow allowed approve approved permissiondecision", name))) {
      return key;
    }
    if (name == "toolinput" || name == "updatedinput") continue;
    if (std::string inner = refusing_key(member); !inner.empty()) return inner;
  }
  return "";
}

bool spells_deny(std::string_view text) {
  return js_search(R"((?i:[{,][\s"'\\]*(permission_?)?decision["'\\\s]*:[\s"'\\]*(deny|block|ask)\b))", text);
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
  const std::string word = folded(value->get<std::string>());
  if (is_listed(field == "decision" ? "block" : "deny ask", word)) {
    return ignored("wrong-case", reason, std::format(R"(Write exactly "{}".)", word));
  }
  return ignored(field == "decision" ? "legacy-decision" : "unknown-decision", reason);
}

Result of_object(const ReplyDocument& document, std::string_view output) {
  const std::string key = refusing_key(document.json);
  const bool refuses = !key.empty() && (spells_deny(output) || !is_log_record(document.json));
  if (document.kind == Kind::valid && member_is(document.specific(), "permissionDecision", "defer")) {
    return ignored("defer", "Interactive Claude Code ignores \"defer\", so the call goes ahead.",
                   R"(Answer "deny" or "ask".)");
  }
  if (document.kind != Kind::valid) return refuses ? Result(of_invalid(document)) : std::nullopt;
  if (member_is(document.json, "continue", false)) {
    return ignored("continue-false", R"("continue":false ends the turn only after the tool has run.)");
  }
  if (key.empty() && spells_deny(output) && !document.specific().contains("updatedInput") &&
      js_search(R"re([{,]\s*"(hookSpecificOutput|permissionDecision|decision)"\s*:[^]*[{,]\s*"\1"\s*:)re",
                output)) {
    return ignored("duplicate-key", "A key appears twice, and its last value replaces the deny.",
                   "Write each key once.");
  }
  if (!refuses || member_is(document.specific(), "permissionDecision", "allow")) return std::nullopt;
  if (key == "permissionDecision" && document.json.contains(key)) {
    return ignored("top-level-decision",
                   "Claude Code reads permissionDecision only inside hookSpecificOutput.");
  }
  if (folded(key) == "permissiondecision") {
    return ignored("misspelt-key", "Claude Code ignores keys that are not spelt exactly as it expects.");
  }
  return ignored("unknown-format", std::format("Claude Code does not read a decision from `{}` there.", key));
}

// Output that is not one JSON object.
Result of_text(std::string_view output) {
  std::string narrow(output);
  if (std::erase(narrow, '\0') > output.size() / 3 && spells_deny(narrow)) {
    return ignored("utf-16", "The reply is UTF-16, which Claude Code takes for plain text.", "Write UTF-8.");
  }
  if (!spells_deny(output)) return std::nullopt;
  if (parse_client_json(output)) {
    return ignored("not-an-object",
                   "The reply is a JSON list or string, which Claude Code takes for plain text.",
                   "Print the object itself, encoded once.");
  }
  if (output.starts_with('{') && output.ends_with('}') && js_search(R"(\}\s*\{\s*["}])", output)) {
    return ignored("several-objects",
                   "The output holds several JSON objects, and Claude Code reads none of them.",
                   "Print one object and exit; send logs to stderr.");
  }
  const auto is_reply = [](std::string_view part) { return spells_deny(part) && parse_client_json(part); };
  const std::size_t first = output.find('{');
  if (std::ranges::any_of(split(output, '\n'), is_reply) ||
      (first != std::string_view::npos && is_reply(output.substr(first, output.rfind('}') + 1 - first)))) {
    return ignored("text-around-json", "Other output surrounds the JSON, so Claude Code does not read it.",
                   "Print only the JSON on stdout; send logs to stderr.");
  }
  return ignored("malformed-json", "The reply is not valid JSON, so the call goes ahead.",
                 "Build the reply with a JSON encoder, such as jq -n or json.dumps.");
}

Result of_output(std::string_view output) {
  output = js_trim(output);
  const ReplyDocument document = read_reply_document(output);
  if (document.kind == Kind::text || document.kind == Kind::malformed) return of_text(output);
  if (document.kind != Kind::async) return of_object(document, output);
  if (refusing_key(document.json).empty()) return std::nullopt;
  return ignored("async", R"(A reply with "async":true decides nothing.)", "Leave `async` out of the reply.");
}

bool holds_deny_reply(std::string_view errors) {
  const auto is_reply = [](std::string_view text) {
    const Json json = read_reply_document(text).json;
    return !is_log_record(json) &&
           (folded(refusing_key(json)) == "permissiondecision" || member_is(json, "decision", "block"));
  };
  return is_reply(errors) || std::ranges::any_of(split(errors, '\n'), is_reply);
}

// What a hook that printed no reply says in words.
Result of_message(const Observation& process) {
  const std::string message = process.err + "\n" + process.out;
  if (process.code != 0 &&
      js_search(R"(/dev/std(out|err)\W+No such device|No such device.{0,30}/dev/std(out|err))", message)) {
    return ignored("device-path",
                   "The hook failed to open /dev/stdout or /dev/stderr, which are sockets in Claude Code.",
                   "Write to the descriptors, as with >&2.");
  }
  if (js_search(R"(Traceback|\n\s+at |panic|\w(Error|Exception)\b|: (line )?\d+: |not found)", message))
    return std::nullopt;
  if (process.code == 0) {
    if (!js_search(
            R"((?im:^[^\w\n]{0,8}(block(ed)?|den(y|ied))\]?([:!] *(?!\s|false|no\b|0)|\s*$))|(?m:^[^\w\n]{0,8}(BLOCKED|DENIED) ))",
            message)) {
      return std::nullopt;
    }
    return ignored("message-only", "The hook says that it blocks, but exits with 0 and prints no decision.",
                   "Exit with 2, with the reason on stderr.");
  }
  std::string words = to_lower(message);
  for (const char* system_error : {": permission denied", "operation not permitted", "connection refused"}) {
    words = replace_all(words, system_error, "");
  }
  if (process.code >= 126 && process.code != 255) return std::nullopt;
  if (!js_search(
          R"((^|[^\w/.-])(block(ed|ing)|block:|den(y|ied)|refus(ed|ing)|rejected|forbidden|prohibited|disallowed|not (allowed|permitted))(?![\w/-]|\.\w))",
          words)) {
    return std::nullopt;
  }
  return ignored(
      "exit-status",
      std::format("Exit status {} is a hook error, after which the call goes ahead.", process.code),
      "Exit with 2 to block.");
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
  if (outcome == Outcome::allow) return std::nullopt;
  if (holds_deny_reply(observation.err)) {
    return ignored("json-on-stderr", "The reply went to stderr, and Claude Code reads it only from stdout.",
                   "Print it on stdout, or exit with 2.");
  }
  return exited && !js_trim(observation.out).starts_with('{') ? of_message(observation) : std::nullopt;
}

std::optional<IgnoredDeny> diagnose(const Handler& handler, const HttpObservation& observation) {
  if (observation.ending != HttpObservation::Ending::answered) return std::nullopt;
  if (stops_call(decode_reply(handler, observation, "").outcome)) return std::nullopt;
  if (observation.status / 100 == 2) return diagnosis::of_output(observation.body);
  if (observation.status != 403 && !diagnosis::spells_deny(observation.body)) return std::nullopt;
  return diagnosis::ignored(
      "http-status",
      std::format("HTTP {} is a hook error, after which the call goes ahead.", observation.status),
      "Answer with status 200 and the deny as JSON.");
}

}  // namespace guardfuzz
