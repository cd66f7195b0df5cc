#include "oracle/claude/reply_document.hpp"

#include <algorithm>
#include <array>

#include "oracle/client_json.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {
namespace reply_document {

using enum ValueType;
using Kind = ReplyDocument::Kind;
using Need = SchemaField::Need;

constexpr auto top_fields = std::to_array<SchemaField>({{"continue", boolean},
                                                        {"suppressOutput", boolean},
                                                        {"stopReason"},
                                                        {"decision", choice, Need::optional, "approve block"},
                                                        {"reason"},
                                                        {"systemMessage"},
                                                        {"terminalSequence"},
                                                        {"hookSpecificOutput", object}});

constexpr std::string_view other_events =
    "PostToolUse PostToolUseFailure PostToolBatch UserPromptSubmit UserPromptExpansion SessionStart Setup "
    "PreModelSwitch PostModelSwitch SubagentStart SubagentStop Stop Notification PermissionRequest "
    "PermissionDenied Elicitation ElicitationResult CwdChanged FileChanged WorktreeCreate MessageDisplay";

std::vector<SchemaField> specific_fields(const std::string& event) {
  if (event == "PermissionRequest") return {{"decision", object, Need::required}};
  if (event == "WorktreeCreate") return {{"worktreePath", text, Need::required}};
  if (is_listed(other_events, event)) return {{"additionalContext"}};
  return {{"hookEventName", choice, Need::required, "PreToolUse"},
          {"permissionDecision", choice, Need::optional, "allow deny ask defer"},
          {"permissionDecisionReason"},
          {"updatedInput", object},
          {"additionalContext"}};
}

ReplyDocument validated(Json json) {
  ReplyDocument document{Kind::valid, std::move(json)};
  const Json* timeout = find_member(document.json, "asyncTimeout");
  if (member_is(document.json, "async", true) && (timeout == nullptr || timeout->is_number())) {
    return {Kind::async, std::move(document.json)};
  }
  auto problems = schema_problems(document.json, top_fields);
  if (problems.empty() && document.specific().is_object()) {
    const std::string event = string_member(document.specific(), "hookEventName");
    problems = schema_problems(document.specific(), specific_fields(event));
    if (is_listed(other_events, event)) {
      document.kind = problems.empty() ? Kind::other_event : Kind::invalid;
      document.problem = {"hookEventName", R"(`hookEventName` must be "PreToolUse", not ")" + event + '"'};
      return document;
    }
  }
  if (!problems.empty()) return {Kind::invalid, std::move(document.json), problems[0]};
  return document;
}

// Lines of JSON of which none is a reply that says something.
bool is_json_log(std::string_view output) {
  return std::ranges::all_of(split(output, '\n'), [](const std::string& line) {
    if (js_trim(line).empty()) return true;
    auto json = parse_client_json(js_trim(line));
    if (!json) return false;
    const ReplyDocument document = validated(std::move(*json));
    const auto is_set = [&](const SchemaField& field) { return document.json.contains(field.name); };
    return document.kind == Kind::invalid ||
           (document.kind != Kind::async && std::ranges::none_of(top_fields, is_set));
  });
}

}  // namespace reply_document
}  // namespace

const Json& ReplyDocument::specific() const {
  static const Json none;
  const Json* found = find_member(json, "hookSpecificOutput");
  return found == nullptr ? none : *found;
}

ReplyDocument read_reply_document(std::string_view output) {
  output = js_trim(output);
  if (!output.starts_with('{')) return {};
  JsonError error;
  if (auto json = parse_client_json(output, &error)) return reply_document::validated(std::move(*json));
  if (!output.ends_with('}') || reply_document::is_json_log(output)) return {};
  return {.kind = ReplyDocument::Kind::malformed, .problem = {"", "the JSON is malformed: " + error.message}};
}

bool announces_async(std::string_view output) {
  if (!output.contains("async")) return false;
  const auto first_line = parse_client_json(js_trim(output.substr(0, output.find('\n'))));
  return first_line && member_is(*first_line, "async", true);
}

}  // namespace guardfuzz
