#pragma once

#include <vector>

#include "harness/hook/options.hpp"

namespace guardfuzz {

// The hooks that the agent would load from its files or, for Claude Code, from a plugin.
struct ConfiguredHooks {
  std::vector<Handler> handlers;
  Environment environment;        // the settings' "env"
  std::vector<Finding> findings;  // what it would not load; never empty if there is no handler
  Strings notes;
  std::string title;
};

// Throws Error if there is nothing to test and nothing to report.
ConfiguredHooks configured_hooks(const HookSourceOptions& source, const SeedOptions& chosen);

}  // namespace guardfuzz
