#pragma once

#include "oracle/evidence.hpp"

namespace guardfuzz {

// Throws Error if this evidence shows a missing script, interpreter or server.
void check_setup(const Evidence& evidence);

// Whole lines for an error; empty if the hook printed nothing.
std::string what_it_printed(const Evidence& evidence);

}  // namespace guardfuzz
