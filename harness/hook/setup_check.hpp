#pragma once

#include "oracle/json.hpp"

namespace guardfuzz {

// Throws Error if this reply shows a missing script, interpreter or server.
void check_setup(const Json& reply);

}  // namespace guardfuzz
