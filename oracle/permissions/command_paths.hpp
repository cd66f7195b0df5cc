#pragma once

#include <optional>

#include "oracle/permissions/command_parts.hpp"
#include "oracle/permissions/policy.hpp"

namespace guardfuzz::permissions {

// What the paths in a command that the client understands mean for it. Each member is the first of its kind.
struct PathCheck {
  std::optional<Permission> denied;          // by a Read or Edit rule; Bash ignores those that ask
  std::optional<Permission> protected_path;  // asks unless the mode is bypassPermissions
  std::optional<Permission> unsettled;       // asks unless all of Bash is allowed
  std::vector<const Rule*> allowed_by;
};

PathCheck check_paths(const Policy& policy, const CommandParts& command);

// The removal of the root, a folder in it, the home or the project, which asks in every mode.
std::optional<Permission> find_dangerous_removal(const Policy& policy, const CommandParts& command);

}  // namespace guardfuzz::permissions
