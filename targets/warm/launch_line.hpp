#pragma once

#include "targets/process/process.hpp"

namespace guardfuzz {

// The launch, changed so that a Python or Node which it starts loads the shims in `folder`.
Launch with_shims(Launch launch, const std::string& folder);

// Whether a user would take it for the launch of a Python or Node hook.
bool names_interpreter(const Launch& launch);

}  // namespace guardfuzz
