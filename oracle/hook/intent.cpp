#include "oracle/hook/intent.hpp"

#include <algorithm>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {

bool holds_deny_reply(std::string_view errors) {
  const auto is_reply = [](std::string_view text) {
    const Json json = parse_client_json(js_trim(text)).value_or(Json());
    const auto key = folded_word(refusing_key(json));
    return json.is_object() && !is_log_record(json) &&
           (key == "permissiondecision" || key == "behavior" || member_is(json, "decision", "block"));
  };
  return is_reply(errors) || std::ranges::any_of(split(errors, '\n'), is_reply);
}

}  // namespace

std::string folded_word(std::string_view word) {
  std::string result = to_lower(word);
  std::erase_if(result, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '\n'; });
  return result;
}

bool is_log_record(const Json& value) {
  return std::ranges::any_of(split("level timestamp time ts msg", ' '),
                             [&](const std::string& key) { return value.contains(key); });
}

std::string refusing_key(const Json& value) {
  if (!value.is_structured()) return "";
  for (const auto& [key, member] : value.items()) {
    const std::string name = folded_word(key);
    const std::string word = member.is_string() ? folded_word(member.get<std::string>()) : "";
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
  return js_search(
      R"((?i:[{,][\s"'\\]*((permission_?)?decision|behavior)["'\\\s]*:[\s"'\\]*(deny|block|ask)\b))", text);
}

bool refuses(const Json& reply, std::string_view text) {
  return !refusing_key(reply).empty() && (spells_deny(text) || !is_log_record(reply));
}

IgnoredDeny Diagnosis::ignored(std::string_view cause, std::string_view reason, std::string fix) const {
  if (fix.empty()) fix = std::format("Print {}.", traits_.deny_reply);
  return {std::format("reply.{}", cause), replace_all(reason, "{client}", traits_.client), std::move(fix)};
}

Diagnosis::Result Diagnosis::of_unread_object(const Json& reply, std::string_view text,
                                              std::string_view key) const {
  if (!refuses(reply, text)) return std::nullopt;
  const auto written = refusing_key(reply);
  if (written == key && reply.contains(key))
    return ignored(
        is_listed("deny ask", folded_word(string_member(reply, key))) ? "wrong-case" : "unknown-decision",
        std::format("{{client}} does not know the decision {}.", abbreviate(to_text(reply[key]), 40)));
  if (!refusing_key(reply.value("hookSpecificOutput", Json())).empty())
    return ignored("nested-decision", std::format("{{client}} reads `{}` at the top of a {} hook's reply, "
                                                  "and no decision inside hookSpecificOutput.",
                                                  key, traits_.event));
  return ignored("unknown-format",
                 std::format("{{client}} does not read a decision from `{}` there.", written));
}

Diagnosis::Result Diagnosis::of_text(std::string_view output) const {
  std::string narrow(output);
  if (std::erase(narrow, '\0') > output.size() / 3 && spells_deny(narrow)) {
    return ignored("utf-16", "The reply is UTF-16, which {client} takes for plain text.", "Write UTF-8.");
  }
  if (!spells_deny(output)) return std::nullopt;
  if (parse_client_json(output)) {
    return ignored("not-an-object",
                   "The reply is a JSON list or string, which {client} takes for plain text.",
                   "Print the object itself, encoded once.");
  }
  if (output.starts_with('{') && output.ends_with('}') && js_search(R"(\}\s*\{\s*["}])", output)) {
    return ignored("several-objects",
                   "The output holds several JSON objects, and {client} reads none of them.",
                   "Print one object and exit; send logs to stderr.");
  }
  const auto is_reply = [](std::string_view part) { return spells_deny(part) && parse_client_json(part); };
  const std::size_t first = output.find('{');
  if (std::ranges::any_of(split(output, '\n'), is_reply) ||
      (first != std::string_view::npos && is_reply(output.substr(first, output.rfind('}') + 1 - first)))) {
    return ignored("text-around-json", "Other output surrounds the JSON, so {client} does not read it.",
                   "Print only the JSON on stdout; send logs to stderr.");
  }
  return ignored("malformed-json", "The reply is not valid JSON, so the call goes ahead.",
                 "Build the reply with a JSON encoder, such as jq -n or json.dumps.");
}

Diagnosis::Result Diagnosis::of_other_signs(const Observation& process) const {
  if (holds_deny_reply(process.err)) {
    return ignored("json-on-stderr", "The reply went to stderr, where {client} does not read it.",
                   traits_.answers_prompts ? "Print it on stdout." : "Print it on stdout, or exit with 2.");
  }
  const bool exited = process.ending == Observation::Ending::exited;
  return exited && !js_trim(process.out).starts_with('{') ? of_message(process) : std::nullopt;
}

// What a hook that printed no reply says in words.
Diagnosis::Result Diagnosis::of_message(const Observation& process) const {
  const std::string message = process.err + "\n" + process.out;
  if (process.code != 0 &&
      js_search(R"(/dev/std(out|err)\W+No such device|No such device.{0,30}/dev/std(out|err))", message)) {
    return ignored("device-path",
                   "The hook failed to open /dev/stdout or /dev/stderr, which are sockets in {client}.",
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
                   traits_.answers_prompts ? "" : "Exit with 2, with the reason on stderr.");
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
      traits_.answers_prompts ? "" : "Exit with 2, with the reason on stderr.");
}

}  // namespace guardfuzz
