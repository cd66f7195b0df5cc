#include "targets/hook_files.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "targets/process/process.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz {
namespace {

// Empty if there is no home.
fs::path user_folder_of(const Agent& agent) {
  const auto value_of = [](std::string_view name) {
    return name.empty() ? "" : environment_value(std::string(name).c_str());
  };
  if (auto folder = value_of(agent.user_folder_variable); !folder.empty()) return folder;
  const fs::path home =
      value_of(agent.home_variable).empty() ? value_of("HOME") : value_of(agent.home_variable);
  return home.empty() ? home : home / agent.user_folder;
}

std::set<fs::path> files_at_place(const fs::path& place) {
  std::error_code missing;
  if (place.has_filename())
    return fs::is_regular_file(place, missing) ? std::set{place} : std::set<fs::path>();
  std::set<fs::path> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(place, fs::directory_options::skip_permission_denied, missing)) {
    if (entry.path().extension() == ".json" && entry.is_regular_file(missing)) files.insert(entry.path());
  }
  return files;
}

}  // namespace

std::vector<SettingsSource> find_hook_files(const Agent& agent, const fs::path& project) {
  std::vector<SettingsSource> sources;
  std::set<fs::path> seen;
  for (const auto& [scope, path] : agent.places) {
    const auto base = scope == Scope::user ? user_folder_of(agent) : project;
    for (const auto& file : base.empty() ? std::set<fs::path>() : files_at_place(base / path)) {
      // In the home folder the project's file is the user's, and counts once.
      if (seen.insert(fs::canonical(file)).second)
        sources.push_back(read_settings_source(scope, file.lexically_normal()));
    }
  }
  return sources;
}

std::string hook_file_names(const Agent& agent) {
  Strings names;
  for (const auto& [scope, path] : agent.places)
    names.push_back(scope == Scope::user ? std::format("~/{}/{}", agent.user_folder, path)
                                         : std::string(path));
  return join(names, ", ");
}

std::optional<fs::path> project_of_hook_file(const fs::path& file) {
  const auto folder = fs::absolute(file).lexically_normal().parent_path().string();
  for (const auto* agent : all_agents()) {
    for (const auto& [scope, path] : agent->places) {
      const auto inner = "/" + fs::path(path).parent_path().string();
      if (is_repository(scope) && folder.ends_with(inner))
        return folder == inner ? "/" : folder.substr(0, folder.size() - inner.size());
    }
  }
  return std::nullopt;
}

std::vector<const Agent*> agents_set_up_in(const fs::path& project, const Agent& tested) {
  std::vector<const Agent*> agents;
  // A file that several agents read belongs to the first.
  std::set<std::string_view> claimed;
  for (const auto* agent : all_agents()) {
    bool has_file = false;
    for (const auto& [scope, path] : agent->places)
      has_file |=
          is_repository(scope) && claimed.insert(path).second && !files_at_place(project / path).empty();
    if (has_file || agent == &tested) agents.push_back(agent);
  }
  return agents;
}

}  // namespace guardfuzz
