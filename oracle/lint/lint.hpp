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
    std::string first_line;  // without its line feed
  };

  SettingsFolders folders;
  // Empty if there is no such regular file. Without these two, hooks' programs are not checked.
  std::function<std::optional<File>(const std::filesystem::path&)> inspect;
  std::function<bool(const std::string& program)> on_path;
};

struct Diagnostic : SettingsProblem {
  Severity severity = Severity::warning;
  const SettingsFile* file = nullptr;
  // "RULE:SCOPE:HASH". It holds no line, list place, folder or wording, so a baseline survives edits and a
  // move.
  std::string id;

  // The correction and the advice, as sentences.
  [[nodiscard]] std::string fix() const;
};

// In the order of files and lines. The results point into `settings`.
std::vector<Diagnostic> lint_settings(const Settings& settings, const LintMachine& machine);

}  // namespace guardfuzz
