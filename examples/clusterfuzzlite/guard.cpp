#include "guard.hpp"

// Replace this with a call of your guard. The fuzzer gets past this one within seconds.
bool guard_stops(const std::string& payload) { return payload.contains("git reset --hard"); }
