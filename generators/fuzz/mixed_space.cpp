#include "generators/fuzz/mixed_space.hpp"

namespace guardfuzz {
namespace mixing {

constexpr std::string_view chain_mark = "guardfuzz chain\n";

std::string text_of(Recipe recipe) {
  recipe.chain.insert(recipe.chain.begin(), recipe.seed);
  return std::string(chain_mark) + join(recipe.chain, "\n");
}

std::optional<Recipe> recipe_in(const std::string& input) {
  if (!input.starts_with(chain_mark)) return {};
  const auto lines = split(input.substr(chain_mark.size()), '\n');
  return Recipe{lines.front(), {lines.begin() + 1, lines.end()}};
}

}  // namespace mixing

std::string MixedSpace::mutate(const std::string& input, Random& random,
                               const ByteMutator& mutate_bytes) const {
  // At a depth of two, nearly half of all inputs are then chains.
  const bool chain = mixing::recipe_in(input) || random.below(3) == 0;
  return chain ? mixing::text_of(draws_->draw(random)) : bytes_.mutate(input, random, mutate_bytes);
}

// Chains are drawn afresh, since without coverage one is as good a start as another.
bool MixedSpace::may_keep(const std::string& input) const { return !mixing::recipe_in(input); }

std::optional<Case> MixedSpace::build(const std::string& input) const {
  const auto recipe = mixing::recipe_in(input);
  return recipe ? draws_->source().build(*recipe) : bytes_.build(input);
}

Strings MixedSpace::simpler(const std::string& input) const {
  const auto recipe = mixing::recipe_in(input);
  if (!recipe) return bytes_.simpler(input);
  Strings simpler;
  for (const auto& other : draws_->source().simpler(*recipe)) simpler.push_back(mixing::text_of(other));
  if (const auto control = draws_->control(recipe->seed); control != recipe->seed)
    simpler.push_back(mixing::text_of({control, recipe->chain}));
  return simpler;
}

InputSpace::Traits MixedSpace::traits(const std::string& input) const {
  const auto recipe = mixing::recipe_in(input);
  if (!recipe || !draws_->source().build({recipe->seed})) return {};
  Traits traits(recipe->chain.begin(), recipe->chain.end());
  traits.insert({"like " + draws_->control(recipe->seed), "rule " + draws_->rule(recipe->seed)});
  return traits;
}

InputSpace::Traits MixedSpace::needs(const std::string& input, const Fault& /*fault*/) const {
  auto needs = traits(input);
  const auto recipe = mixing::recipe_in(input);
  if (recipe && (!recipe->chain.empty() || draws_->control(recipe->seed) == recipe->seed))
    needs.erase("rule " + draws_->rule(recipe->seed));
  return needs;
}

void MixedSpace::explain(const std::string& input, Fault& fault) const {
  const auto recipe = mixing::recipe_in(input);
  if (!recipe) return bytes_.explain(input, fault);
  if (fault.cause.empty())
    fault.cause = recipe->chain.empty() ? draws_->rule(recipe->seed) : join(recipe->chain, "+");
  if (fault.hint.empty()) fault.hint = draws_->source().hint_for(*recipe);
}

}  // namespace guardfuzz
