#include "harness/hook/configured.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/settings/hook_limits.hpp"
#include "oracle/shell/tree.hpp"
#include "targets/hook/setup.hpp"
#include "targets/hook_files.hpp"
#include "targets/plugins.hpp"
#include "targets/sandbox/user_files.hpp"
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

void add_plugin(ConfiguredHooks& hooks, const Settings& settings, const Plugin& plugin) {
  const auto scope = plugin.forced ? Scope::managed : Scope::user;
  for (const auto& source : plugin.hook_files) {
    // Its "hooks" member has the form, and the faults, of a settings file's.
    const auto file = read_settings_file(source, settings.client());
    add_discarded(hooks, file, "plugin");
    if (file.fate != SettingsFile::Fate::loaded) continue;
    for (auto handler : file.handlers) {
      handler.plugin_root = plugin.root;
      if (const auto reason = why_switched_off(settings, handler, scope); !reason.empty()) {
        add_switched_off(hooks, handler, reason);
      } else {
        hooks.handlers.push_back(with_allowed_variables(settings, std::move(handler), scope));
      }
    }
  }
}

// By its folder, or by one hooks file.
Plugin named_plugin(const fs::path& given) {
  if (!fs::is_directory(given)) {
    auto source = read_settings_source(Scope::project, given.lexically_normal());
    const auto folder = fs::absolute(given).parent_path();
    return {.root = fs::canonical(folder.filename() == "hooks" ? folder.parent_path() : folder),
            .hook_files = {std::move(source)}};
  }
  auto plugin = read_plugin(given);
  if (plugin.hook_files.empty())
    throw Error("{} has no hooks/hooks.json, and no manifest that names hooks", given.string());
  return plugin;
}

// Adds the hooks of the plugins that the scopes bring, and names the hooks that only some sessions have.
void add_extensions(ConfiguredHooks& hooks, const Settings& settings, const ScopeOptions& scopes,
                    std::vector<Plugin> plugins, bool plugin_alone) {
  const auto reads = [&](Scope scope) {
    return !plugin_alone &&
           (scopes.files.empty() || std::ranges::contains(scopes.files | std::views::keys, scope));
  };
  const auto user_folder = SettingsPlaces::usual().user_folder;
  const auto project_folder = scopes.project_folder() / ".claude";
  plugins.append_range(enabled_plugins(settings, user_folder, scopes.project_folder()));
  std::set<fs::path> folders;
  Strings untested;
  if (reads(Scope::user) && !user_folder.empty()) {
    plugins.append_range(skill_folder_plugins(settings, user_folder));
    folders.insert(user_folder);
  }
  if (reads(Scope::project) && folders.insert(project_folder).second) {
    for (const auto& plugin : skill_folder_plugins(settings, project_folder)) {
      if (!plugin.hook_files.empty()) untested.push_back(short_path(plugin.root));
    }
  }
  for (const auto& plugin : plugins) {
    if (plugin.root.empty()) {
      hooks.notes.push_back(
          std::format("Not tested: the plugin {}, which is enabled but not installed here.", plugin.id));
    } else if (folders.insert(plugin.root).second) {
      add_plugin(hooks, settings, plugin);
    }
  }
  for (const auto& folder : folders)
    untested.append_range(front_matter_hooks(folder) | std::views::transform(short_path));
  if (!untested.empty())
    hooks.notes.push_back(
        std::format("Not tested: the hooks in {}, which only some sessions load.", join(untested, ", ")));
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

void add_claude_hooks(ConfiguredHooks& hooks, const HookSourceOptions& source) {
  const bool in_plugin = source.scopes.files.empty() && !read_plugin(".").hook_files.empty();
  const auto plugin = source.plugin.empty() && in_plugin ? "." : source.plugin;
  const bool plugin_alone = !plugin.empty() && source.scopes.files.empty();
  const auto settings = plugin_alone ? Settings({}, source.scopes.client) : source.scopes.load();
  add_settings(hooks, settings);
  add_extensions(hooks, settings, source.scopes,
                 plugin.empty() ? std::vector<Plugin>() : std::vector{named_plugin(plugin)}, plugin_alone);

  drop_split_commands(hooks, fs::absolute(source.scopes.project_folder()));
}

void add_agent_hooks(ConfiguredHooks& hooks, const Agent& agent, const ScopeOptions& scopes) {
  auto files = scopes.files.empty() ? find_hook_files(agent, ".") : std::vector<SettingsSource>();
  for (const auto& [scope, path] : scopes.files) files.push_back(read_settings_source(scope, path));
  auto loaded = agent.load(files);
  hooks.handlers = std::move(loaded.handlers);
  for (const auto& [cause, place, detail, hint] : loaded.problems)
    add_unloaded(hooks, cause, place, detail, hint);
}

}  // namespace

ConfiguredHooks configured_hooks(const HookSourceOptions& source, const SeedOptions& chosen) {
  ConfiguredHooks hooks;
  const bool is_claude = chosen.agent == &claude_code();
  if (is_claude) {
    add_claude_hooks(hooks, source);
  } else {
    add_agent_hooks(hooks, *chosen.agent, source.scopes);
  }
  std::erase_if(hooks.handlers, [&](const Handler& handler) {
    if (chosen.event.empty() || handler.protocol == &chosen.protocol()) return false;
    hooks.notes.push_back(
        std::format("Not tested: the {} hook at {}.", handler.protocol->traits.event, handler.source.text()));
    return true;
  });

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
                    ? std::format("found no {} hook in {}", chosen.protocol().traits.event,
                                  is_claude ? "the settings files; `guardfuzz lint` finds misspelt keys."
                                            : std::format("the files of {}: {}.", chosen.agent->title(),
                                                          hook_file_names(*chosen.agent)))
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
