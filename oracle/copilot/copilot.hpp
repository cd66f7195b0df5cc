#pragma once

#include "oracle/agent.hpp"

namespace guardfuzz::copilot {

const Agent& agent();
// The spelling of the event in a hook file chooses between Copilot CLI's own names and ones like Claude
// Code's.
const Protocol& own_style();     // preToolUse
const Protocol& claude_style();  // PreToolUse
const ClientRecipe& recipe();
AgentHooks load_hook_files(const std::vector<SettingsSource>& files);

}  // namespace guardfuzz::copilot
