#include "targets/settings_files.hpp"

#include <set>

#include "targets/process/process.hpp"

namespace guardfuzz {

SettingsPlaces SettingsPlaces::usual() {
  fs::path user_folder = environment_value("CLAUDE_CONFIG_DIR");
  if (const fs::path home = environment_value("HOME"); user_folder.empty() && !home.empty())
    user_folder = home / ".claude";
  return {".", user_folder, managed_settings_folder};
}

SettingsSource read_settings_source(Scope scope, const fs::path& path) {
  return {scope, path.string(), read_file(path, SettingsFile::size_limit)};
}

std::vector<SettingsSource> find_settings_sources(const SettingsPlaces& places) {
  std::vector<SettingsSource> sources;
  std::error_code missing;
  const auto add = [&](Scope scope, const fs::path& path) {
    if (fs::is_regular_file(path, missing))
      sources.push_back(read_settings_source(scope, path.lexically_normal()));
  };
  if (!places.user_folder.empty()) add(Scope::user, places.user_folder / "settings.json");
  // In the home folder the project's file is the user's, and counts once.
  if (!fs::equivalent(places.project / ".claude", places.user_folder, missing)) {
    add(Scope::project, places.project / shared_settings_path);
  }
  add(Scope::local, places.project / local_settings_path);
  add(Scope::managed, places.managed_folder / managed_settings_name);
  std::set<fs::path> parts;
  for (const auto& part : fs::directory_iterator(places.managed_folder / "managed-settings.d", missing)) {
    if (part.path().extension() == ".json" && !part.path().filename().string().starts_with('.'))
      parts.insert(part.path());
  }
  for (const auto& part : parts) add(Scope::managed, part);
  return sources;
}

}  // namespace guardfuzz
