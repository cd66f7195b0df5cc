#pragma once

#include <vector>

#include "harness/hook/options.hpp"

namespace guardfuzz {

// The PreToolUse hooks that Claude Code would load from settings files or a plugin.
struct ConfiguredHooks {
  std::vector<Handler> handlers;
  Environment environment;        // the settings' "env"
  std::vector<Finding> findings;  // what it would not load; never empty if there is no handler
  Strings notes;
  std::string title;
};

// Throws Error if there is nothing to test and nothing to report.
ConfiguredHooks configured_hooks(const HookSourceOptions& source);

}  // namespace guardfuzz
