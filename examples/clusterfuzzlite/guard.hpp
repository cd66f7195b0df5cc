#pragma once

#include <string>

// Whether the guard under test denies, or asks about, the call in this PreToolUse payload.
bool guard_stops(const std::string& payload);
