#pragma once

#include <string>
#include <vector>

#include "targets/files.hpp"

namespace guardfuzz {

// One setting of the user's git, with includes resolved.
struct GitSetting {
  enum class Scope { global, repository };

  Scope scope = Scope::global;
  fs::path file;
  std::string key;  // "section.name" or "section.subsection.name"
  std::string value;

  [[nodiscard]] bool may_be_secret() const;
  // As lines of a configuration file.
  [[nodiscard]] std::string text() const;
  // The same, with a made-up word for each secret.
  [[nodiscard]] std::string text_without_secrets() const;
};

// What git reports in that folder, less the settings that describe the real repository's own layout and the
// e-mail address, for which the scratch world has its own.
std::vector<GitSetting> git_settings(const fs::path& folder);

}  // namespace guardfuzz
