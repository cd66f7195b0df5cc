// hooks.json and the [hooks] table of config.toml, both in Claude Code's layout.

#include <algorithm>
#include <array>
#include <format>

#include "oracle/codex/codex.hpp"
#include "oracle/hook/hook_file.hpp"

namespace guardfuzz::codex {
namespace {

// Other keys under `hooks` are ignored.
constexpr std::array known_events{"PreToolUse",    "PermissionRequest", "PostToolUse", "PreCompact",
                                  "PostCompact",   "SessionStart",      "SessionEnd",  "UserPromptSubmit",
                                  "SubagentStart", "SubagentStop",      "Stop"};

// One wrong type costs the file. Null stands for a missing text or number.
bool fits(HookFile& file, const std::string& pointer, const std::vector<SchemaField>& fields) {
  Json present = file.at(pointer);
  if (!present.is_object()) {
    file.discard(pointer, std::format("{} must be an object", dotted(pointer)));
    return false;
  }
  for (const auto& field : fields) {
    if (field.type != ValueType::boolean && field.type != ValueType::list &&
        member_is(present, field.name, nullptr))
      present.erase(field.name);
  }
  const auto problems = schema_problems(present, fields);
  if (!problems.empty()) file.discard(child_pointer(pointer, problems[0].field), problems[0].message);
  return problems.empty();
}

void read_handler(HookFile& file, const std::string& pointer, const std::string& matcher, bool guards) {
  using enum ValueType;
  constexpr auto required = SchemaField::Need::required;
  if (!fits(file, pointer, {{"type", choice, required, "command mcp_tool prompt agent"}})) return;
  const Json& json = file.at(pointer);
  const auto type = string_member(json, "type");
  if (type == "command" &&
      !fits(file, pointer,
            {{"command", text, required}, {"timeout", whole}, {"async", boolean}, {"statusMessage"}}))
    return;
  if (!guards) return;
  if (type == "prompt" || type == "agent")
    return file.skip(pointer, std::format("Hooks of type {} are not supported", type));
  Handler handler{.type = type,
                  .command = string_member(json, "command"),
                  .async = member_is(json, "async", true),
                  .matcher = matcher,
                  .protocol = &pre_tool_use()};
  if (type == "command" && trim(handler.command).empty()) return file.skip(pointer, "The command is empty");
  if (const Json& timeout = file.at(pointer + "/timeout"); timeout.is_number())
    handler.timeout = std::max(1.0, timeout.get<double>());
  file.check_arguments(pointer);
  file.add(std::move(handler), pointer);
}

void read_events(HookFile& file) {
  if (!file.content().contains("hooks")) return;
  for (const std::string event : known_events) {
    if (!fits(file, "/hooks", {{event, ValueType::list}})) return;
    const bool guards = event == pre_tool_use().traits.event;
    for (const auto& group : file.items("/hooks/" + event)) {
      if (!fits(file, group, {{"matcher"}, {"hooks", ValueType::list}})) return;
      if (guards && file.at(group).contains("command"))
        file.skip(group, "A handler belongs in a group's `hooks` list");
      for (const auto& handler : file.items(group + "/hooks"))
        read_handler(file, handler, string_member(file.at(group), "matcher"), guards);
    }
  }
}

}  // namespace

AgentHooks load_hook_files(const std::vector<SettingsSource>& files) {
  AgentHooks hooks;
  std::optional<SourcePlace> switched_off;
  for (const auto& source : files) {
    const bool is_toml = source.path.ends_with(".toml");
    HookFile file(source, is_toml ? HookFile::Syntax::toml : HookFile::Syntax::json,
                  pre_tool_use().traits.client, hooks);
    for (const auto& [key, value] : file.content().items()) {
      if (!is_toml && key != "hooks" && key != "description")
        file.discard(child_pointer("", key), std::format("The key `{}` is not allowed at the top", key),
                     "Keep only `hooks` and `description` there.");
    }
    read_events(file);
    for (const auto* feature : {"/features/codex_hooks", "/features/hooks"}) {
      if (is_toml && file.at(feature).is_boolean())
        switched_off = file.at(feature) == false ? std::optional(file.place_of(feature)) : std::nullopt;
    }
  }
  if (switched_off) switch_hooks_off(hooks, *switched_off);
  return hooks;
}

}  // namespace guardfuzz::codex
