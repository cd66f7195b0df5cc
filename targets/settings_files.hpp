#pragma once

#include <vector>

#include "oracle/settings/file.hpp"
#include "targets/files.hpp"

namespace guardfuzz {

// Where the client looks for settings.
struct SettingsPlaces {
  fs::path project;
  fs::path user_folder;     // ~/.claude, or CLAUDE_CONFIG_DIR
  fs::path managed_folder;  // /etc/claude-code

  // For the current folder and our own environment.
  static SettingsPlaces usual();
};

// Throws an Error that names the file if it cannot be read or is too large.
SettingsSource read_settings_source(Scope scope, const fs::path& path);

// The files that exist in those places, with those of managed-settings.d in the client's order.
std::vector<SettingsSource> find_settings_sources(const SettingsPlaces& places);

}  // namespace guardfuzz
