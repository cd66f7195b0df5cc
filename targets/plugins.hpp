#pragma once

#include <string>
#include <vector>

#include "oracle/settings/settings.hpp"
#include "targets/files.hpp"

namespace guardfuzz {

struct Plugin {
  std::string id;       // "name@marketplace"
  fs::path root;        // empty if it is not installed
  bool forced = false;  // managed settings enable it
  // The files with its hooks, in the form of settings files.
  std::vector<SettingsSource> hook_files;
};

// The plugin in that folder, with hooks/hooks.json and what its manifest names or holds.
Plugin read_plugin(const fs::path& root);

// Those that the settings enable, as installed in the user's folder (~/.claude) for that project.
std::vector<Plugin> enabled_plugins(const Settings& settings, const fs::path& user_folder,
                                    const fs::path& project);

// The plugins in the "skills" folder there, which need no installing, unless the settings switch them off.
std::vector<Plugin> skill_folder_plugins(const Settings& settings, const fs::path& folder);

// The skills, agents and commands below a .claude or plugin folder whose front matter has PreToolUse hooks.
std::vector<fs::path> front_matter_hooks(const fs::path& folder);

}  // namespace guardfuzz
