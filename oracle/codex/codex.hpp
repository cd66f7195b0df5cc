#pragma once

#include <expected>

#include "oracle/agent.hpp"

namespace guardfuzz::codex {

const Agent& agent();
const Protocol& pre_tool_use();
const ClientRecipe& recipe();
AgentHooks load_hook_files(const std::vector<SettingsSource>& files);

// What a valid reply decides. A rewritten input is in Codex's words. The error says why Codex drops the
// reply.
std::expected<Reply, IgnoredDeny> read_reply(const Json& reply);

}  // namespace guardfuzz::codex
