#include "oracle/settings/validation.hpp"

#include <algorithm>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/settings/permission_rule.hpp"
#include "oracle/settings/schema.hpp"

namespace guardfuzz {
namespace {

// Every restriction in a block, as the client assumes for a managed block that it cannot read.
Json locked_value(const KeySchema& schema) {
  if (schema.lock) return *schema.lock;
  Json block;
  for (const auto& [key, member] : schema.members) {
    auto value = key == "enabled" ? Json() : locked_value(member);
    if (!value.is_null()) block[key] = std::move(value);
  }
  return block;
}

// Of strings only a schema's own choices and hosts are repeated, because any other may be a secret.
std::string retyped(const Json& value, const KeySchema& schema, const std::string& pointer) {
  if (schema.shape == ValueType::object && value == true && schema.reach == KeySchema::Reach::trusted)
    return "{}";
  if (!value.is_string()) return "";
  const auto text = to_lower(trim(value.get<std::string>()));
  const bool takes_hosts = pointer.ends_with("Domains") || pointer.ends_with("/injectHosts");
  if (takes_hosts && text.contains(".") && is_plain_name(replace_all(text, "*", "x")))
    return to_text(Json::array({text}));
  for (const auto& choice : split(schema.choices, ' ')) {
    if (!choice.empty() && to_lower(choice) == text) return to_text(choice);
  }
  const auto literal = text.size() <= 5 ? parse_client_json(text) : std::nullopt;
  return literal && schema.accepts(*literal) ? to_text(*literal) : "";
}

class SchemaWalk {
 public:
  SchemaWalk(SettingsFile& file, const ClientModel& client) : file_(file), client_(client) {}

  // Returns whether the value and all in it were valid.
  bool visit(Json& value, const KeySchema& schema, const std::string& pointer) {
    if (client_.version < schema.first_version) {
      ignore(value, too_new(pointer, schema.first_version, client_));
      return true;
    }
    if (!schema.accepts(value)) return reject(value, schema, pointer);
    const bool in_credentials =
        pointer.starts_with("/sandbox/credentials/") && schema.members.contains("mode");
    const bool valid =
        in_credentials ? visit_credential(value, schema, pointer) : visit_parts(value, schema, pointer);
    check_reach(value, schema.reach, pointer, schema.lock == true);
    return check_special(value, pointer) && valid;
  }

 private:
  [[nodiscard]] bool is_managed() const { return file_.scope == Scope::managed; }

  void ignore(Json& value, SettingsProblem problem) {
    file_.problems.push_back(std::move(problem));
    value = nullptr;
  }

  void report_invalid(SettingsProblem problem, std::string_view managed_outcome) {
    problem.fatal = !is_managed();
    if (is_managed()) problem.message += managed_outcome;
    file_.problems.push_back(std::move(problem));
  }

  bool reject(Json& value, const KeySchema& schema, const std::string& pointer) {
    const bool right_type = schema.shape == ValueType::choice || schema.shape == ValueType::filled_text
                                ? value.is_string()
                                : value.is_number() && schema.accepts(1);
    SettingsProblem problem{.rule = right_type ? "invalid-value" : "wrong-type",
                            .pointer = pointer,
                            .message = std::format("{} must be {}{}.", dotted(pointer), schema.expectation(),
                                                   right_type ? "" : ", not " + describe_type(value)),
                            .advice = schema.accepts(Json::array()) && !value.is_null()
                                          ? "Put the value between [ and ]."
                                          : std::format("Make it {}.", schema.expectation()),
                            .corrected = retyped(value, schema, pointer),
                            .subject = {split(schema.choices, ' ').front()}};
    if (!problem.corrected.empty()) problem.advice.clear();
    const bool removed = value.is_null();
    if (!is_managed() || removed) {
      value = nullptr;
    } else {
      value =
          schema.lock && (value == "true" || value == "false") ? Json(value == "true") : locked_value(schema);
    }
    std::string outcome = " Claude Code ignores it.";
    if (value.is_boolean()) outcome = std::format(" Claude Code reads it as {}.", to_text(value));
    problem.exposes = value.is_null() && is_protection(pointer);
    if (value.is_object()) outcome = " Claude Code applies every restriction that the block can hold.";
    report_invalid(std::move(problem), outcome);
    if (schema.lenient && !is_managed()) {
      file_.problems.back().fatal = false;
      file_.problems.back().message += outcome;
    }
    return schema.lenient || (is_managed() && removed);
  }

  bool visit_parts(Json& value, const KeySchema& schema, const std::string& pointer) {
    bool valid = true;
    if (const auto* each = schema.member("*"); each != nullptr && value.is_array()) {
      for (std::size_t i = 0; i < value.size(); ++i)
        valid = visit(value[i], *each, child_pointer(pointer, i)) && valid;
    }
    if (!value.is_object()) return valid;
    for (const auto& [key, member] : schema.members) {
      if (!member.required || value.contains(key)) continue;
      valid = false;
      report_invalid({.rule = "missing-key",
                      .pointer = pointer,
                      .message = std::format("{} has no \"{}\".", dotted(pointer), key),
                      .advice = std::format("Add \"{}\", which is {}.", key, member.expectation()),
                      .subject = {key}},
                     " Claude Code ignores it.");
    }
    bool broken_denials = false;
    for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
      const auto* const rule = schema.member(key);
      if (rule == nullptr || visit(member, *rule, child_pointer(pointer, key))) continue;
      valid = false;
      broken_denials = broken_denials || key == "deniedDomains" || key == "deny";
    }
    if (broken_denials && is_managed()) withhold_allow_list(value, pointer);
    return valid;
  }

  void withhold_allow_list(Json& block, const std::string& pointer) {
    for (const std::string key : {"allowedDomains", "allow"}) {
      if (!block.contains(key)) continue;
      ignore(block[key], {.rule = "allow-list-withheld",
                          .pointer = child_pointer(pointer, key),
                          .message = key + " has no effect while the deny list beside it is invalid.",
                          .advice = "Fix the deny list."});
    }
  }

  bool visit_credential(Json& entry, const KeySchema& schema, const std::string& pointer) {
    const bool is_file = schema.members.contains("path");
    const std::string name_key = is_file ? "path" : "name";
    const auto mode = string_member(entry, "mode");
    const auto as_denial = [&] { return Json{{name_key, string_member(entry, name_key)}, {"mode", "deny"}}; };
    // The client does not look at the other keys of a deny entry.
    if (mode == "deny" && entry.contains(name_key)) entry = Json{{name_key, entry[name_key]}, {"mode", mode}};
    bool valid = visit_parts(entry, schema, pointer);
    const bool degrades = is_managed() && mode == "mask" && !string_member(entry, name_key).empty() &&
                          credential_faults(as_denial(), is_file, client_).empty();
    for (auto& fault : credential_faults(entry, is_file, client_)) {
      valid = false;
      fault.pointer.insert(0, pointer);
      report_invalid(std::move(fault), "");
    }
    if (!valid) {
      entry = degrades ? as_denial() : Json();
      file_.problems.back().exposes = !degrades;
      if (is_managed())
        file_.problems.back().message +=
            degrades ? " The credential is denied, not masked." : " The credential is not protected.";
    } else if (mode == "mask" && is_repository(file_.scope)) {
      ignore(entry, {.rule = "mask-in-repository",
                     .pointer = pointer + "/mode",
                     .message = std::format(
                         "A mask has no effect in {} settings, so this entry leaves the real value exposed.",
                         name_of(file_.scope)),
                     .advice = "Move the entry to user or managed settings, or use \"mode\": \"deny\" here.",
                     .exposes = true});
    }
    return valid;
  }

  void check_reach(Json& value, KeySchema::Reach reach, const std::string& pointer, bool restricts = false) {
    using enum KeySchema::Reach;
    if (reach == anywhere || is_managed() || (reach == trusted && !is_repository(file_.scope))) return;
    // Nothing is lost when the value is the default.
    if (value.is_null() || value == false || value == "standard") {
      value = nullptr;
      return;
    }
    ignore(
        value,
        {.rule = "ignored-in-scope",
         .pointer = pointer,
         .message = std::format("{} has no effect in {} settings.", dotted(pointer), name_of(file_.scope)),
         .advice = reach == trusted ? "Move it to user or managed settings." : "Move it to managed settings.",
         .exposes = restricts});
  }

  bool check_special(Json& value, const std::string& pointer) {
    if (!value.is_string()) return true;
    const auto text = value.get<std::string>();
    if (pointer == "/permissions/defaultMode" && text == "bypassPermissions") {
      check_reach(value, KeySchema::Reach::trusted, pointer);
    } else if (pointer.starts_with("/sandbox/network/allowMachLookup/") && text.find('*') < text.size() - 1) {
      report_invalid(
          {"invalid-value", pointer, "A service name may have a * only at its end.", "Remove the other *."},
          " Claude Code ignores it.");
      return false;
    }
    for (const std::string list : {"allow", "ask", "deny"}) {
      if (!pointer.starts_with("/permissions/" + list + "/")) continue;
      if (!read_permission_rule(text, list == "allow").fault.empty()) value = nullptr;  // lint says why
    }
    return true;
  }

  SettingsFile& file_;
  const ClientModel& client_;
};

bool is_hook_group(const Json& value) {
  const auto* const handlers = find_member(value, "hooks");
  return handlers != nullptr && handlers->is_array() && !handlers->empty();
}

bool declares_guard(const std::string& key, const Json& value) {
  if (key == "PreToolUse" || key == "PermissionRequest") return !value.is_null() && value != Json::array();
  const bool has_group = value.is_array() ? std::ranges::any_of(value, is_hook_group) : is_hook_group(value);
  // Under the name of another event it guards nothing.
  return has_group && !read_hooks(Json{{key, Json::array()}}).problems.empty();
}

// The client fails closed on a guard that it cannot load, even under a key that it does not know.
void find_stray_hooks(SettingsFile& file, const Json& value, const std::string& pointer, int levels) {
  if (!value.is_structured() || levels == 0) return;
  for (const auto& member : value.items()) {
    const auto key = abbreviate(member.key(), 200);
    const bool known = key == "mcpServers" || settings_schema().members.contains(key);
    if (pointer.empty() && known && key != "permissions" && key != "sandbox") continue;
    if (value.is_object() && declares_guard(key, member.value())) {
      file.problems.push_back(
          {.rule = "hook-misplaced",
           .pointer = child_pointer(pointer, key),
           .message = "These hooks stand outside \"hooks\", so they never run.",
           .advice = R"(Move them to "hooks": {"PreToolUse": [...]} at the top of the file.)",
           .fatal = file.scope != Scope::managed,
           .subject = {"hooks"},
           .exposes = true});
    } else if (value.is_object() || !is_hook_group(member.value())) {
      find_stray_hooks(file, member.value(), child_pointer(pointer, key), levels - 1);
    }
  }
}

}  // namespace

SettingsProblem too_new(const std::string& pointer, ClientVersion first_version, const ClientModel& client) {
  return {
      .rule = "too-new",
      .pointer = pointer,
      .message = std::format("{} has no effect in Claude Code {}.", dotted(pointer), client.version.text()),
      .advice = std::format("Use {} or later.", first_version.text())};
}

void validate_settings(SettingsFile& file, const ClientModel& client) {
  SchemaWalk(file, client).visit(file.content, settings_schema(), "");
  constexpr int levels_searched = 5;
  find_stray_hooks(file, file.written, "", levels_searched);
}

}  // namespace guardfuzz
