#include "targets/plugins.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "oracle/js_regex.hpp"
#include "oracle/json_lines.hpp"
#include "targets/sandbox/file_kinds.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz {
namespace {

// Null if there is no such file.
Json json_in_file(const fs::path& path) {
  return is_plain_file(path) ? parse_json_file(read_file(path), path) : Json();
}

Json value_below(const Json& top, std::initializer_list<std::string_view> keys) {
  const auto* value = &top;
  for (const auto key : keys) value = value == nullptr ? nullptr : find_member(*value, key);
  return value == nullptr ? Json() : *value;
}

// The setting that counts for each plugin that the settings name.
std::map<std::string, Setting> plugin_switches(const Settings& settings) {
  std::map<std::string, Setting> switches;
  for (const auto& listed : settings.all("/enabledPlugins")) {
    for (const auto& [id, value] : listed.value->items()) {
      if (const auto setting = listed.find(child_pointer("", id))) switches.insert_or_assign(id, *setting);
    }
  }
  return switches;
}

fs::path installed_copy(const Json& installations, const fs::path& project) {
  fs::path found;
  for (const auto& entry : installations.is_array() ? installations : Json::array({installations})) {
    const fs::path for_project = string_member(entry, "projectPath");
    if (found.empty() || (!for_project.empty() && is_within(project, for_project)))
      found = string_member(entry, "installPath");
  }
  return found;
}

Plugin find_plugin(const std::string& id, const fs::path& store, const fs::path& project) {
  const auto at = id.rfind('@');
  const auto marketplace = value_below(json_in_file(store / "known_marketplaces.json"), {id.substr(at + 1)});
  const fs::path location = string_member(marketplace, "installLocation");
  const auto catalogue = location / ".claude-plugin/marketplace.json";
  const auto entries = location.empty() ? Json() : value_below(json_in_file(catalogue), {"plugins"});
  const auto listed = std::ranges::find_if(
      entries, [&](const Json& one) { return member_is(one, "name", id.substr(0, at)); });
  const auto entry = listed == entries.end() ? Json() : *listed;

  auto root =
      installed_copy(value_below(json_in_file(store / "installed_plugins.json"), {"plugins", id}), project);
  // From a marketplace that is a folder, the client runs the plugin in place and not its installed copy.
  if (const auto source = string_member(entry, "source");
      !source.empty() && (!is_folder(root) || value_below(marketplace, {"source", "source"}) == "directory"))
    root = location / source;
  auto plugin = is_folder(root) ? read_plugin(root) : Plugin();
  plugin.id = id;
  if (is_folder(root) && !value_below(entry, {"hooks", "PreToolUse"}).is_null())
    plugin.hook_files = {{Scope::project, catalogue, to_text({{"hooks", entry.at("hooks")}})}};
  return plugin;
}

}  // namespace

Plugin read_plugin(const fs::path& root) {
  std::set<fs::path> files;
  if (path_exists(root / "hooks/hooks.json")) files.insert((root / "hooks/hooks.json").lexically_normal());
  const auto manifest = root / ".claude-plugin/plugin.json";
  const auto named = value_below(json_in_file(manifest), {"hooks"});
  for (const auto& entry : named.is_array() ? named : Json::array({named})) {
    if (entry.is_string() || named.is_object())
      files.insert((entry.is_string() ? root / entry.get<std::string>() : manifest).lexically_normal());
  }
  Plugin plugin{.root = fs::canonical(root)};
  for (const auto& file : files) plugin.hook_files.push_back(read_settings_source(Scope::project, file));
  return plugin;
}

std::vector<Plugin> enabled_plugins(const Settings& settings, const fs::path& user_folder,
                                    const fs::path& project) {
  std::vector<Plugin> plugins;
  for (const auto& [id, setting] : plugin_switches(settings)) {
    if (*setting.value != true || id.ends_with("@skills-dir")) continue;
    plugins.push_back(find_plugin(id, user_folder / "plugins", project));
    plugins.back().forced = setting.scope() == Scope::managed;
  }
  return plugins;
}

std::vector<Plugin> skill_folder_plugins(const Settings& settings, const fs::path& folder) {
  const auto switches = plugin_switches(settings);
  std::vector<Plugin> plugins;
  for (const auto& root : entries_of(folder / "skills")) {
    const auto manifest = json_in_file(root / ".claude-plugin/plugin.json");
    const auto id = string_member(manifest, "name") + "@skills-dir";
    if (manifest.is_null() || (switches.contains(id) && *switches.at(id).value != true)) continue;
    plugins.push_back(read_plugin(root));
    plugins.back().id = id;
  }
  return plugins;
}

std::vector<fs::path> front_matter_hooks(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& skill : entries_of(folder / "skills")) files.push_back(skill / "SKILL.md");
  for (const auto* part : {"agents", "commands"}) {
    std::error_code missing;
    for (const auto& entry : fs::recursive_directory_iterator(
             folder / part, fs::directory_options::skip_permission_denied, missing))
      files.push_back(entry);
  }
  std::erase_if(files, [](const fs::path& file) {
    if (file.extension() != ".md" || !is_plain_file(file)) return true;
    const std::string text(without_bom(script_text(file)));
    return !text.starts_with("---") ||
           !js_search(R"(\n["']?hooks["']? *:[\s\S]*PreToolUse)", text.substr(0, text.find("\n---")));
  });
  std::ranges::sort(files);
  return files;
}

}  // namespace guardfuzz
