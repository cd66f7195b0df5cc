#pragma once

#include "oracle/evidence.hpp"

namespace guardfuzz {

// Throws Error if this evidence shows a missing script, interpreter or server.
void check_setup(const Evidence& evidence);

}  // namespace guardfuzz
