#pragma once

#include <cstdint>
#include <vector>

#include "oracle/json.hpp"

namespace guardfuzz {

// Random settings, each with calls that its rules are about, in the shape of corpus/recordings/permissions.
// The calls of one settings file have the ids "generated/N#0", "generated/N#1" and so on.
std::vector<Json> permission_rows(std::uint64_t seed);

}  // namespace guardfuzz
