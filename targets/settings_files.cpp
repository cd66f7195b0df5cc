#include "targets/settings_files.hpp"

#include <set>

#include "targets/process/process.hpp"

namespace guardfuzz {
namespace {

// The root of the main checkout of the repository that holds the folder; empty if there is none.
fs::path main_checkout_of(const fs::path& folder) {
  std::error_code missing;
  auto root = fs::weakly_canonical(fs::absolute(folder), missing);
  while (root.has_relative_path() && !fs::exists(root / ".git", missing)) root = root.parent_path();
  if (fs::is_directory(root / ".git", missing)) return root;
  if (!fs::is_regular_file(root / ".git", missing)) return {};
  const auto link = read_file(root / ".git");
  const auto own_folder = root / trim(std::string_view(link).substr(link.find(':') + 1));
  // A submodule shares its folder with no other checkout.
  if (!fs::is_regular_file(own_folder / "commondir", missing)) return root;
  const auto shared = fs::canonical(own_folder / trim(read_file(own_folder / "commondir")), missing);
  return shared.filename() == ".git" ? shared.parent_path() : fs::path();
}

}  // namespace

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
  // From a subfolder or a worktree the client reads this one too, and ranks it higher.
  if (const auto root = main_checkout_of(places.project);
      !root.empty() && !fs::equivalent(root, places.project, missing) &&
      !fs::equivalent(root, environment_value("HOME"), missing)) {
    add(Scope::local, root / local_settings_path);
  }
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
