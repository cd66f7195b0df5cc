#include "generators/random.hpp"

#include "oracle/text.hpp"

namespace guardfuzz {

Random::Random(std::uint64_t seed, std::string_view label)
    : engine_(static_cast<std::uint32_t>(stable_hash(std::to_string(seed).append(":").append(label)))) {}

}  // namespace guardfuzz
