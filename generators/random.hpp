#pragma once

#include <cstdint>
#include <random>
#include <string_view>

namespace guardfuzz {

// Random choices that depend only on the run's seed and a label, on every platform and in every thread.
// The standard fixes the engine's output but not the distributions', so none is used.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view label);

  std::size_t below(std::size_t bound) { return engine_() % bound; }

  template <typename Range>
  const auto& pick(const Range& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  std::minstd_rand engine_;
};

}  // namespace guardfuzz
