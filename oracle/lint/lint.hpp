#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/case.hpp"
#include "oracle/settings/file_access.hpp"

namespace guardfuzz {

// What lint may ask about the machine, to tell whether a hook can start.
struct LintMachine {
  struct File {
    bool executable = false;
    std::string text;  // its start, if it is long
  };

  SettingsFolders folders;
  // Empty if there is no such regular file. Without these, nothing is looked for on the machine.
  std::function<std::optional<File>(const std::filesystem::path&)> inspect;
  std::function<bool(const std::string& program)> on_path;
  std::function<bool(const std::filesystem::path&)> is_folder;
  bool joins_absences = true;         // into one finding, under which a baseline would not see a new one
  std::filesystem::path plugin_root;  // if the file is a plugin's hooks.json
};

struct Diagnostic : SettingsProblem {
  Severity severity = Severity::warning;
  const SettingsFile* file = nullptr;
  // "RULE:SCOPE:HASH". It holds no line, list place, folder or wording, so a baseline survives edits and a
  // move.
  std::string id;

  bool is_dead_rule = false;  // a permission rule that does not do what it says

  // The correction and the advice, as sentences.
  [[nodiscard]] std::string fix() const;
};

// In the order of files and lines. The results point into `settings`.
std::vector<Diagnostic> lint_settings(const Settings& settings, const LintMachine& machine);

}  // namespace guardfuzz
