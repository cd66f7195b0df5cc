#pragma once

#include "generators/audit/promises.hpp"
#include "oracle/permissions/defences.hpp"
#include "tests/settings/recorded.hpp"

namespace guardfuzz::testing {

inline permissions::Policy policy_of(std::string_view user_settings,
                                     std::optional<PermissionMode> mode = {}) {
  return {Settings::of_user(Json::parse(user_settings)), {scratch_folders(), mode}};
}

inline ToolCall bash(const std::string& command) { return {"Bash", {{"command", command}}}; }

}  // namespace guardfuzz::testing
