#pragma once

#include <string>
#include <vector>

#include "oracle/lint/lint.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {

inline const SettingsFolders recorded_folders{"/home/user", "/home/user/project", "/home/user/.claude",
                                              "/tmp"};

inline std::vector<Json> sandbox_recording(const std::string& name) {
  return read_json_lines(source_path("corpus/recordings/sandbox") / name);
}

// From an object that maps scopes to content, to raw text, or to {"$text": raw text}.
inline Settings settings_from(const Json& scopes, const ClientModel& client = {}) {
  std::vector<SettingsSource> sources;
  for (const auto scope : {Scope::user, Scope::project, Scope::local, Scope::flag, Scope::managed}) {
    const std::string name(name_of(scope));
    if (!scopes.contains(name)) continue;
    const auto& content = scopes[name].contains("$text") ? scopes[name]["$text"] : scopes[name];
    sources.push_back(
        {scope, name + ".json", content.is_string() ? content.get<std::string>() : to_text(content)});
  }
  return Settings(sources, client);
}

// The rules of the errors and warnings.
inline Strings failing_rules(const Settings& settings) {
  Strings rules;
  for (const auto& found : lint_settings(settings, {recorded_folders})) {
    if (found.severity != Severity::note) rules.push_back(found.rule);
  }
  return rules;
}

}  // namespace guardfuzz::testing
