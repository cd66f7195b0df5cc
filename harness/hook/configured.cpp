#include "harness/hook/configured.hpp"

#include <algorithm>
#include <set>

#include "oracle/error.hpp"
#include "targets/hook/setup.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz {
namespace {

// `place` is "PATH:LINE".
void add_unloaded(ConfiguredHooks& hooks, const std::string& cause, const std::string& place,
                  const std::string& detail, std::string hint) {
  const auto id = "not_loaded:" + cause;
  if (std::ranges::count(hooks.findings, id, &Finding::id) > 0) return;
  const auto colon = place.rfind(':');
  hooks.findings.push_back(
      {.id = id,
       .kind = "not_loaded",
       .cause = cause,
       .detail = detail,
       .hint = std::move(hint),
       .location = Location{place.substr(0, colon), std::stoul(place.substr(colon + 1))}});
}

void add_discarded(ConfiguredHooks& hooks, const SettingsFile& file, std::string_view scope) {
  const auto fatal = std::ranges::find_if(file.problems, &SettingsProblem::fatal);
  if (file.fate == SettingsFile::Fate::loaded || fatal == file.problems.end()) return;
  add_unloaded(hooks, fmt::format("settings.discarded.{}", scope),
               fmt::format("{}:{}", file.path, fatal->position.line), fatal->message,
               !fatal->advice.empty()      ? fatal->advice
               : !fatal->corrected.empty() ? "Write " + fatal->corrected
                                           : "`guardfuzz lint` shows the fix.");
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
    if (discarded.contains(handler.source.substr(0, handler.source.rfind(':')))) continue;
    add_unloaded(hooks, "settings.hooks-off", handler.source, reason,
                 "Remove the setting that switches the hook off.");
  }
  for (const auto& variables : settings.all("/env")) {
    for (const auto& [name, value] : variables.value->items()) {
      if (!value.is_null())
        hooks.environment[name] = value.is_string() ? value.get<std::string>() : to_text(value);
    }
  }
}

void add_plugin(ConfiguredHooks& hooks, const fs::path& given) {
  const auto path = (fs::is_directory(given) ? given / "hooks/hooks.json" : given).lexically_normal();
  // Its "hooks" member has the form, and the faults, of a settings file's.
  const auto file = read_settings_file(read_settings_source(Scope::project, path));
  add_discarded(hooks, file, "plugin");
  if (file.fate != SettingsFile::Fate::loaded) return;
  const auto folder = fs::canonical(path).parent_path();
  for (auto handler : file.handlers) {
    handler.source = file.where(handler.pointer);
    handler.plugin_root = folder.filename() == "hooks" ? folder.parent_path() : folder;
    hooks.handlers.push_back(std::move(handler));
  }
}

}  // namespace

ConfiguredHooks configured_hooks(const HookSourceOptions& source) {
  ConfiguredHooks hooks;
  const bool in_plugin = source.scopes.files.empty() && fs::exists("hooks/hooks.json");
  const auto plugin = source.plugin.empty() && in_plugin ? "." : source.plugin;
  if (plugin.empty() || !source.scopes.files.empty()) add_settings(hooks, source.scopes.load());
  if (!plugin.empty()) add_plugin(hooks, plugin);

  Strings tested;
  for (const auto& handler : hooks.handlers) {
    if (is_runnable(handler)) {
      tested.push_back(handler.source);
    } else {
      hooks.notes.push_back(
          fmt::format("Not tested: the {} hook at {}, since only commands and http on loopback run offline.",
                      handler.type, handler.source));
    }
  }
  if (tested.empty() && hooks.findings.empty()) {
    throw Error("{}\nName one after --, as in: guardfuzz hook -- python3 guard.py",
                hooks.notes.empty()
                    ? "found no PreToolUse hook in the settings files; `guardfuzz lint` finds misspelt keys."
                    : join(hooks.notes, "\n"));
  }
  hooks.title = tested.empty() ? "the settings files" : join(tested, ", ");
  if (!tested.empty())
    hooks.notes.insert(
        hooks.notes.begin(),
        fmt::format("Tested {} at {}.", tested.size() == 1 ? "the hook" : "the hooks", hooks.title));
  return hooks;
}

}  // namespace guardfuzz
