#include "harness/hook/configured.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/json_lines.hpp"
#include "oracle/shell/tree.hpp"
#include "targets/hook/setup.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz {
namespace {

void add_unloaded(ConfiguredHooks& hooks, const std::string& cause, const SourcePlace& place,
                  const std::string& detail, std::string hint, bool discards_file = false) {
  if (std::ranges::contains(hooks.findings, cause, &Finding::cause)) return;
  hooks.findings.emplace_back(Fault{FaultKind::not_loaded, cause, detail, std::move(hint)}, place)
      .discards_file = discards_file;
}

void add_discarded(ConfiguredHooks& hooks, const SettingsFile& file, std::string_view scope) {
  const auto fatal = std::ranges::find_if(file.problems, &SettingsProblem::fatal);
  if (file.fate == SettingsFile::Fate::loaded || fatal == file.problems.end()) return;
  add_unloaded(hooks, std::format("settings.discarded.{}", scope), {file.path, fatal->position.line},
               fatal->message,
               !fatal->advice.empty()      ? fatal->advice
               : !fatal->corrected.empty() ? "Write " + fatal->corrected
                                           : "`guardfuzz lint` shows the fix.",
               true);
}

void add_switched_off(ConfiguredHooks& hooks, const Handler& handler, const std::string& reason) {
  add_unloaded(hooks, "settings.hooks-off", handler.source, reason,
               "Remove the setting that switches the hook off.");
}

void add_settings(ConfiguredHooks& hooks, const Settings& settings) {
  auto loaded = load_hooks(settings);
  hooks.handlers = std::move(loaded.handlers);
  std::set<std::string> discarded;
  for (const auto& top : settings.files()) {
    add_discarded(hooks, *top.file, name_of(top.scope()));
    if (top.file->fate != SettingsFile::Fate::loaded) discarded.insert(top.file->path);
  }
  for (const auto& [handler, reason] : loaded.dropped) {
    if (discarded.contains(handler.source.file)) continue;
    add_switched_off(hooks, handler, reason);
  }
  for (const auto& variables : settings.all("/env")) {
    for (const auto& [name, value] : variables.value->items()) {
      if (!value.is_null())
        hooks.environment[name] = value.is_string() ? value.get<std::string>() : to_text(value);
    }
  }
}

void add_plugin_file(ConfiguredHooks& hooks, const Settings& settings, const fs::path& path,
                     const fs::path& root) {
  // Its "hooks" member has the form, and the faults, of a settings file's.
  const auto file =
      read_settings_file(read_settings_source(Scope::project, path.lexically_normal()), settings.client());
  add_discarded(hooks, file, "plugin");
  if (file.fate != SettingsFile::Fate::loaded) return;
  for (auto handler : file.handlers) {
    handler.plugin_root = fs::canonical(root);
    if (const auto reason = why_switched_off(settings, Scope::user); !reason.empty()) {
      add_switched_off(hooks, handler, reason);
    } else {
      hooks.handlers.push_back(std::move(handler));
    }
  }
}

// hooks/hooks.json, and what the manifest names or holds.
std::set<fs::path> plugin_hook_files(const fs::path& root) {
  std::set<fs::path> files;
  if (fs::exists(root / "hooks/hooks.json")) files.insert((root / "hooks/hooks.json").lexically_normal());
  const auto manifest = root / ".claude-plugin/plugin.json";
  if (!fs::exists(manifest)) return files;
  const auto content = parse_json_file(read_file(manifest), manifest);
  const auto* named = find_member(content, "hooks");
  for (const auto& entry : named == nullptr    ? Json::array()
                           : named->is_array() ? *named
                                               : Json::array({*named})) {
    if (entry.is_string() || named->is_object())
      files.insert((entry.is_string() ? root / entry.get<std::string>() : manifest).lexically_normal());
  }
  return files;
}

void add_plugin(ConfiguredHooks& hooks, const Settings& settings, const fs::path& given) {
  if (!fs::is_directory(given)) {
    const auto folder = fs::absolute(given).parent_path();
    return add_plugin_file(hooks, settings, given,
                           folder.filename() == "hooks" ? folder.parent_path() : folder);
  }
  const auto files = plugin_hook_files(given);
  if (files.empty())
    throw Error("{} has no hooks/hooks.json, and no manifest that names hooks", given.string());
  for (const auto& file : files) add_plugin_file(hooks, settings, file, given);
}

bool expands_unquoted(const shell::Script& script, std::string_view variable) {
  const auto unquoted = [&](const shell::Part& part) {
    return part.kind == shell::Part::Kind::parameter && !part.quoted && part.text == variable;
  };
  return std::ranges::any_of(script, [&](const shell::Pipeline& pipeline) {
    return std::ranges::any_of(pipeline.commands, [&](const shell::Command& command) {
      return std::ranges::any_of(
          command.words, [&](const shell::Word& word) { return std::ranges::any_of(word.parts, unquoted); });
    });
  });
}

// The scratch project's path has no space, so no case would show this.
void drop_split_commands(ConfiguredHooks& hooks, const fs::path& project) {
  std::erase_if(hooks.handlers, [&](const Handler& handler) {
    for (const auto& [variable, path] :
         {std::pair{"CLAUDE_PROJECT_DIR", project.string()}, {"CLAUDE_PLUGIN_ROOT", handler.plugin_root}}) {
      if (handler.args || !path.contains(" ") ||
          !expands_unquoted(shell::parse(handler.command).script, variable))
        continue;
      add_unloaded(hooks, "settings.unquoted-path", handler.source,
                   std::format("The folder in ${} has a space in its path, which splits the command, so the "
                               "hook never starts.",
                               variable),
                   std::format("Put it in double quotes: \"${}\".", variable));
      return true;
    }
    return false;
  });
}

}  // namespace

ConfiguredHooks configured_hooks(const HookSourceOptions& source) {
  ConfiguredHooks hooks;
  const bool in_plugin = source.scopes.files.empty() && !plugin_hook_files(".").empty();
  const auto plugin = source.plugin.empty() && in_plugin ? "." : source.plugin;
  const bool plugin_alone = !plugin.empty() && source.scopes.files.empty();
  const auto settings = plugin_alone ? Settings({}, source.scopes.client) : source.scopes.load();
  add_settings(hooks, settings);
  if (!plugin.empty()) add_plugin(hooks, settings, plugin);

  drop_split_commands(hooks, fs::absolute(source.scopes.project_folder()));

  Strings tested;
  for (const auto& handler : hooks.handlers) {
    if (is_runnable(handler)) {
      tested.push_back(handler.source.text());
    } else {
      hooks.notes.push_back(
          std::format("Not tested: the {} hook at {}, since only commands and http on loopback run offline.",
                      handler.type, handler.source.text()));
    }
  }
  if (tested.empty() && hooks.findings.empty()) {
    throw Error("{}\nName one after --, as in: guardfuzz hook -- python3 guard.py",
                hooks.notes.empty()
                    ? "found no PreToolUse hook in the settings files; `guardfuzz lint` finds misspelt keys."
                    : join(hooks.notes, "\n"));
  }
  hooks.title = tested.empty() ? "the settings files" : join(tested, ", ");
  if (tested.empty()) return hooks;
  const auto* noun = tested.size() == 1 ? "the hook" : "the hooks";
  tested.erase(std::ranges::unique(tested).begin(), tested.end());
  hooks.notes.insert(hooks.notes.begin(), std::format("Tested {} at {}.", noun, join(tested, ", ")));
  return hooks;
}

}  // namespace guardfuzz
