#include "generators/approval/seeds.hpp"

#include <algorithm>

namespace guardfuzz {

const std::vector<Seed>& approval_seeds() {
  static const auto seeds = suite_seeds("approval", {});
  return seeds;
}

const Seed* find_approval_seed(const std::string& id) {
  const auto found = std::ranges::find(approval_seeds(), id, &Seed::id);
  return found == approval_seeds().end() ? nullptr : &*found;
}

}  // namespace guardfuzz
