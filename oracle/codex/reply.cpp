// Codex reads a reply strictly, and drops one that asks for anything that it does not support.

#include <algorithm>
#include <array>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/codex/codex.hpp"
#include "oracle/hook/intent.hpp"
#include "oracle/hook/schema.hpp"

namespace guardfuzz::codex {
namespace {

constexpr auto top_fields =
    std::to_array<SchemaField>({{"continue", ValueType::boolean},
                                {"suppressOutput", ValueType::boolean},
                                {"stopReason"},
                                {"systemMessage"},
                                {"decision", ValueType::choice, SchemaField::Need::optional, "approve block"},
                                {"reason"},
                                {"hookSpecificOutput", ValueType::object}});

// Any event that Codex knows will do.
constexpr auto specific_fields = std::to_array<SchemaField>(
    {{"hookEventName", ValueType::choice, SchemaField::Need::required,
      "PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SessionStart UserPromptSubmit "
      "SubagentStart SubagentStop Stop"},
     {"permissionDecision", ValueType::choice, SchemaField::Need::optional, "allow deny ask"},
     {"permissionDecisionReason"},
     {"updatedInput", ValueType::any},
     {"additionalContext"}});

std::unexpected<IgnoredDeny> dropped(std::string_view cause, std::string_view reason, std::string fix = "") {
  return std::unexpected(Diagnosis(pre_tool_use().traits).ignored(cause, reason, std::move(fix)));
}

// The object without its null members, which count as missing unless a boolean is expected.
std::expected<Json, IgnoredDeny> checked(const Json& object, std::span<const SchemaField> fields) {
  Json present = Json::object();
  for (const auto& [key, value] : object.items()) {
    const auto field = std::ranges::find(fields, key, &SchemaField::name);
    if (field == fields.end()) {
      const bool decides = !refusing_key(Json{{key, value}}).empty();
      return dropped(
          decides ? "unknown-format" : "unknown-key",
          std::format("Codex drops a reply with a key that it does not know there, such as `{}`.", key),
          decides ? "" : std::format("Leave `{}` out.", key));
    }
    if (!value.is_null() || field->type == ValueType::boolean) present[key] = value;
  }
  const auto problems = schema_problems(present, fields);
  if (problems.empty()) return present;
  const auto& [field, message] = problems[0];
  if (field == "hookEventName") {
    return dropped(present.contains(field) ? "wrong-event-name" : "missing-event-name",
                   R"(`hookEventName` must be "PreToolUse", so Codex drops the whole reply.)",
                   R"(Put "hookEventName":"PreToolUse" in hookSpecificOutput.)");
  }
  const auto* cause = field == "decision"             ? "legacy-decision"
                      : field == "permissionDecision" ? "unknown-decision"
                                                      : "wrong-type";
  return dropped(cause, message + ", so Codex drops the whole reply.");
}

std::expected<Reply, IgnoredDeny> denial(const Json& object, std::string_view key) {
  const auto reason = string_member(object, key);
  if (!unicode_trim(reason).empty()) return Reply{Outcome::deny, reason};
  return dropped("no-reason", "Codex drops a deny that gives no reason.",
                 std::format("Add `{}`, with some text.", key));
}

std::expected<Reply, IgnoredDeny> specific_decision(const Json& specific) {
  const auto decision = string_member(specific, "permissionDecision");
  const Json* input = find_member(specific, "updatedInput");
  if (decision == "ask")
    return dropped("ask", R"(Codex does not support "ask", so the call goes ahead.)", R"(Answer "deny".)");
  if (input != nullptr && decision != "allow")
    return dropped("unsupported-field",
                   R"(Codex drops a reply that has `updatedInput` with any decision but "allow".)",
                   "Leave `updatedInput` out of a deny.");
  if (decision == "deny") return denial(specific, "permissionDecisionReason");
  // An allow grants nothing. It only carries a rewrite.
  if (input != nullptr) return Reply{.updated_input = *input};
  return dropped(
      "unknown-format",
      "Codex reads only hookSpecificOutput once that holds a decision or a reason, and it does not deny.");
}

}  // namespace

std::expected<Reply, IgnoredDeny> read_reply(const Json& reply) {
  const auto top = checked(reply, top_fields);
  if (!top) return std::unexpected(top.error());
  const Json* nested = find_member(*top, "hookSpecificOutput");
  const auto specific = nested == nullptr ? Json::object() : checked(*nested, specific_fields);
  if (!specific) return std::unexpected(specific.error());
  if (member_is(*top, "continue", false))
    return dropped("continue-false", R"(Codex drops a reply that has "continue":false.)",
                   "Leave `continue` and `stopReason` out, and deny with a reason.");
  if (top->contains("stopReason") || member_is(*top, "suppressOutput", true)) {
    const auto* key = top->contains("stopReason") ? "stopReason" : "suppressOutput";
    return dropped("unsupported-field", std::format("Codex drops a reply that has `{}`.", key),
                   std::format("Leave `{}` out.", key));
  }
  if (specific->contains("permissionDecision") || specific->contains("permissionDecisionReason") ||
      specific->contains("updatedInput"))
    return specific_decision(*specific);
  return member_is(*top, "decision", "block") ? denial(*top, "reason") : Reply{};
}

}  // namespace guardfuzz::codex
