#pragma once

#include "oracle/agent.hpp"

namespace guardfuzz::gemini {

const Agent& agent();
const Protocol& before_tool();
const ClientRecipe& recipe();
AgentHooks load_hook_files(const std::vector<SettingsSource>& files);

}  // namespace guardfuzz::gemini
