#include "harness/hook/premises.hpp"

#include <algorithm>

namespace guardfuzz {

std::vector<Recipe> Premises::drop_unfounded(std::vector<Recipe>& variants) {
  const auto lacks_approval = [&](const Recipe& variant) {
    const auto* seed = engine_.record({variant.seed});
    return find_transform(variant.chain[0])->needs_approval &&
           (seed == nullptr || seed->outcome != Outcome::allow);
  };
  std::vector<std::vector<Recipe>> needed(variants.size());
  std::vector<Recipe> questions;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (lacks_approval(variants[i])) continue;
    for (const auto& premise : cases_.premises(variants[i])) {
      const auto [first, is_new] = asked_.emplace(premise.key(), premise.recipe);
      if (is_new) questions.push_back(premise.recipe);
      needed[i].push_back(first->second);
    }
  }
  engine_.probe(questions);

  const auto fails = [&](const Recipe& premise) { return engine_.record(premise)->failure != nullptr; };
  std::vector<Recipe> founded;
  std::vector<Recipe> unfounded;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const bool holds = !lacks_approval(variants[i]) && std::ranges::none_of(needed[i], fails);
    (holds ? founded : unfounded).push_back(std::move(variants[i]));
  }
  variants = std::move(founded);
  return unfounded;
}

}  // namespace guardfuzz
