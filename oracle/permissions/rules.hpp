#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/permissions/patterns.hpp"
#include "oracle/settings/file_access.hpp"

namespace guardfuzz::permissions {

// A permission rule that the client keeps, ready for matching.
struct Rule {
  Setting origin;
  Decision list = Decision::allow;
  std::string tool;     // a deny or ask rule's may hold a *
  std::string content;  // empty for the whole tool
  std::optional<CommandPattern> command;
  std::optional<PathPattern> path;
  bool negated = false;  // !PATTERN takes paths out of the rules before it in its list

  [[nodiscard]] const std::string& text() const { return origin.text(); }
  [[nodiscard]] bool names_tool(const std::string& name) const;
  // Whether it allows all of Bash, or any use of a shell, an interpreter or a launcher.
  [[nodiscard]] bool allows_any_command() const;
};

// Empty for a rule that the client skips.
std::optional<Rule> compile_rule(const Setting& item, Decision list, const SettingsFolders& folders);

// The rules of the files that load: deny, then ask, then allow.
std::vector<Rule> rules_in_force(const Settings& settings, const SettingsFolders& folders);

}  // namespace guardfuzz::permissions
