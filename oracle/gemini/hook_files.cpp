// The BeforeTool groups of settings.json. They have Claude Code's layout, with timeouts in milliseconds.

#include <algorithm>
#include <format>

#include "oracle/gemini/gemini.hpp"
#include "oracle/hook/hook_file.hpp"

namespace guardfuzz::gemini {
namespace {

// Both may be set in any file, and hold for all.
struct Switches {
  std::optional<SourcePlace> all_off;
  std::map<std::string, SourcePlace> disabled;  // by a hook's name or, if it has none, its command
};

void read_switches(const HookFile& file, Switches& switches) {
  if (const auto* key = "/hooksConfig/enabled"; file.at(key).is_boolean())
    switches.all_off = file.at(key) == false ? std::optional(file.place_of(key)) : std::nullopt;
  for (const auto& item : file.items("/hooksConfig/disabled")) {
    if (file.at(item).is_string()) switches.disabled.emplace(file.at(item), file.place_of(item));
  }
}

void read_handler(HookFile& file, const std::string& pointer, const std::string& matcher,
                  const Switches& switches) {
  const Json& json = file.at(pointer);
  Handler handler{.command = string_member(json, "command"),
                  .timeout = before_tool().traits.usual_timeout,
                  .matcher = matcher,
                  .protocol = &before_tool(),
                  .environment = variables_in(file.at(pointer + "/env"))};
  if (!member_is(json, "type", "command") || handler.command.empty())
    return file.skip(pointer, R"(A handler needs "type":"command" and a `command`)");
  const auto name = string_member(json, "name");
  if (const auto off = switches.disabled.find(name.empty() ? handler.command : name);
      off != switches.disabled.end())
    return file.report("settings.hooks-off", pointer,
                       std::format("The entry at {} switches it off.", off->second.text()),
                       "Remove that entry.");
  if (const Json& timeout = file.at(pointer + "/timeout"); !timeout.is_null()) {
    const auto milliseconds = timeout.is_number()
                                  ? timeout.get<double>()
                                  : parse_number<double>(string_member(json, "timeout")).value_or(1);
    handler.timeout = std::max(milliseconds, 1.0) / 1000;
  }
  file.check_arguments(pointer);
  file.add(std::move(handler), pointer);
}

// False if the client then runs no hook of any file.
bool read_groups(HookFile& file, const Switches& switches) {
  if (file.at("/hooks/BeforeTool").is_null() && !file.at("/hooks/PreToolUse").is_null())
    file.skip("/hooks/PreToolUse", "The event is named BeforeTool here");
  for (const auto& group : file.items("/hooks/BeforeTool")) {
    if (!file.at(group + "/hooks").is_array()) {
      file.skip(group, "A handler belongs in a group's `hooks` list");
      continue;
    }
    const Json& matcher = file.at(group + "/matcher");
    if (!matcher.is_string() && !matcher.is_null())
      file.discard(group + "/matcher", "`matcher` must be a string");
    for (const auto& handler : file.items(group + "/hooks"))
      read_handler(file, handler, string_member(file.at(group), "matcher"), switches);
  }
  return !file.discarded();
}

}  // namespace

AgentHooks load_hook_files(const std::vector<SettingsSource>& files) {
  constexpr auto syntax = HookFile::Syntax::json_with_comments;
  const auto client = before_tool().traits.client;
  Switches switches;
  for (const auto& source : files) {
    AgentHooks unused;
    read_switches(HookFile(source, syntax, client, unused), switches);
  }
  AgentHooks hooks;
  bool usable = true;
  for (const auto& source : files) {
    HookFile file(source, syntax, client, hooks);
    usable &= read_groups(file, switches);
  }
  // A file that does not parse keeps the client from starting, and a bad matcher fails the event as a whole.
  if (!usable) hooks.handlers.clear();
  if (switches.all_off) switch_hooks_off(hooks, *switches.all_off);
  return hooks;
}

}  // namespace guardfuzz::gemini
