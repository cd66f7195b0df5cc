#pragma once

#include "harness/cli/scope_options.hpp"

namespace guardfuzz {

// --mode.
Option mode_option(std::optional<PermissionMode>& mode);

// The settings as a client that starts would read them: an older one, if a managed cap keeps ours from
// starting.
Settings as_run(Settings settings);

}  // namespace guardfuzz
