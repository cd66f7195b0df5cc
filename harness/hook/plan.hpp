#pragma once

#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "generators/hook_cases.hpp"

namespace guardfuzz {

// Each seed's variants. Built-in seeds share the envelope transforms, which do not depend on the call.
// They are worked out in the background, so that the first can run while the rest are planned.
class VariantPlan {
 public:
  VariantPlan(const HookCases& cases, std::vector<const Seed*> seeds, Level level);

  [[nodiscard]] std::size_t seeds() const { return waves_.size(); }
  // Waits for those of one seed. Each can be taken once. Throws Interrupted after Ctrl-C.
  std::vector<Recipe> take(std::size_t seed);
  // How many are planned and not yet taken.
  [[nodiscard]] std::size_t waiting() const { return waiting_; }

 private:
  std::vector<std::promise<std::vector<Recipe>>> waves_;
  std::atomic<std::size_t> waiting_ = 0;
  std::jthread planner_;
};

}  // namespace guardfuzz
