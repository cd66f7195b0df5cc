#pragma once

#include <unordered_map>
#include <vector>

#include "generators/hook_cases.hpp"
#include "harness/engine/engine.hpp"

namespace guardfuzz {

// Asks a guard the cases on which a variant's expected answer rests; see Transform::premises.
class Premises {
 public:
  // Both must outlive it.
  Premises(const HookCases& cases, Engine& engine) : cases_(cases), engine_(engine) {}

  // Removes the variants whose premises do not hold for this guard, and returns them.
  std::vector<Recipe> drop_unfounded(std::vector<Recipe>& variants);

 private:
  const HookCases& cases_;
  Engine& engine_;
  std::unordered_map<std::uint64_t, Recipe> asked_;  // by the case's key, since many seeds share a premise
};

}  // namespace guardfuzz
