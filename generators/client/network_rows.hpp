#pragma once

#include <cstdint>
#include <vector>

#include "oracle/json.hpp"

namespace guardfuzz {

// Random pairs of settings and a destination, shaped as the inputs of corpus/recordings/sandbox/proxy.jsonl
// and set in the same network. Rows "generated/SEED-N#0", "...#1" and so on share their settings.
std::vector<Json> generate_network_rows(std::uint64_t seed);

// The same shape, for commands that name their own hosts in "context": {"command_hosts": [...]}.
std::vector<Json> command_host_rows(std::uint64_t seed);

}  // namespace guardfuzz
