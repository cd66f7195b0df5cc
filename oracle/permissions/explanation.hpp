#pragma once

#include "oracle/permissions/defences.hpp"

namespace guardfuzz::permissions {

// Why, as a clause: "the deny rule Bash(git push:*) at .claude/settings.json:4 matches".
std::string reason_for(const Permission& permission, PermissionMode mode);

// The decision on one call, as the JSON that docs/audit.md describes. `hooks` are those that load.
Json explain_call(const Defences& defences, const ToolCall& call, const std::vector<Handler>& hooks);

// Adds to the answer about a hidden or masked file or variable the ways that are still open to it. `command`
// prints it; `path` is empty for a variable.
void add_open_routes(Json& answer, const Policy& policy, const std::string& command, const std::string& path);

}  // namespace guardfuzz::permissions
