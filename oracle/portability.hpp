#pragma once

// What one reply means across agents.

#include <vector>

#include "oracle/agent.hpp"

namespace guardfuzz {

// For a project that is set up for several agents, advises the form that all of them honour, if that would
// mend this hook.
void make_portable(IgnoredDeny& ignored, const Handler& handler, const std::vector<const Agent*>& agents);

// The protocols of the other agents for hooks that run before every call.
std::vector<const Protocol*> counterparts_of(const Protocol& protocol);

// "Codex and Copilot CLI (preToolUse hooks)". An event is named only where it sets one of an agent's
// protocols apart.
std::string names_of_counterparts(const std::vector<const Protocol*>& protocols);

}  // namespace guardfuzz
