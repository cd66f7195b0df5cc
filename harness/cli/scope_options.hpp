#pragma once

#include <filesystem>
#include <utility>
#include <vector>

#include "harness/cli/command.hpp"
#include "oracle/settings/file_access.hpp"

namespace guardfuzz {

// Which settings are read, and as which client: --user, --project, --local, --flag, --managed,
// --claude-version and --platform.
struct ScopeOptions {
  std::vector<std::pair<Scope, std::filesystem::path>> files;
  ClientModel client;

  Options options();
  // The files given or, with none, those in the usual places. Throws Error if one cannot be read.
  [[nodiscard]] Settings load() const;
  // The folder that holds the .claude, or the like, of a given project or local file; otherwise the current
  // one.
  [[nodiscard]] std::filesystem::path project_folder() const;
  // A file given with --user stands in for the one in ~/.claude.
  [[nodiscard]] SettingsFolders folders() const;
};

}  // namespace guardfuzz
