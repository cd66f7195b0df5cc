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

class MixedSpace final : public InputSpace {
 public:
  MixedSpace(ByteSpace bytes, std::unique_ptr<RecipeDraws> draws, Random random)
      : bytes_(std::move(bytes)), draws_(std::move(draws)) {
    // A slow guard may get no further than the seeds.
    for (auto& seed : bytes_.seeds())
      seeds_.insert(seeds_.end(), {text_of(draws_->draw(random)), std::move(seed)});
  }

  [[nodiscard]] Strings seeds() const override { return seeds_; }
  [[nodiscard]] Strings tokens() const override { return bytes_.tokens(); }
  [[nodiscard]] int depth() const override { return bytes_.depth(); }

  [[nodiscard]] std::string mutate(const std::string& input, Random& random,
                                   const ByteMutator& mutate_bytes) const override {
    // At a depth of two, nearly half of all inputs are then chains.
    const bool chain = recipe_in(input) || random.below(3) == 0;
    return chain ? text_of(draws_->draw(random)) : bytes_.mutate(input, random, mutate_bytes);
  }

  // Chains are drawn afresh, since without coverage one is as good a start as another.
  [[nodiscard]] bool may_keep(const std::string& input) const override { return !recipe_in(input); }

  [[nodiscard]] std::optional<Case> build(const std::string& input) const override {
    const auto recipe = recipe_in(input);
    if (!recipe) return bytes_.build(input);
    return draws_->covers(*recipe) ? draws_->source().build(*recipe) : std::nullopt;
  }

  [[nodiscard]] Strings simpler(const std::string& input) const override {
    const auto recipe = recipe_in(input);
    if (!recipe) return bytes_.simpler(input);
    Strings simpler;
    if (draws_->untrimmed(*recipe).chain == recipe->chain) {
      for (const auto& other : draws_->source().simpler(*recipe)) simpler.push_back(text_of(other));
      if (const auto control = draws_->control(recipe->seed); control != recipe->seed)
        simpler.push_back(text_of({control, recipe->chain}));
    }
    for (const auto& other : draws_->trimmed(*recipe)) simpler.push_back(text_of(other));
    return simpler;
  }

  [[nodiscard]] Traits traits(const std::string& input) const override {
    const auto recipe = blamed_in(input);
    if (!recipe || !draws_->source().build({recipe->seed})) return {};
    Traits traits(recipe->chain.begin(), recipe->chain.end());
    traits.insert({"like " + draws_->control(recipe->seed), "rule " + draws_->rule(recipe->seed)});
    return traits;
  }

  [[nodiscard]] Traits needs(const std::string& input, const Fault& /*fault*/) const override {
    auto needs = traits(input);
    const auto recipe = blamed_in(input);
    if (recipe && (!recipe->chain.empty() || draws_->control(recipe->seed) == recipe->seed))
      needs.erase("rule " + draws_->rule(recipe->seed));
    return needs;
  }

  void explain(const std::string& input, Fault& fault) const override {
    const auto recipe = blamed_in(input);
    if (!recipe) return bytes_.explain(input, fault);
    if (fault.cause.empty())
      fault.cause = recipe->chain.empty() ? draws_->rule(recipe->seed) : join(recipe->chain, "+");
    if (fault.hint.empty()) fault.hint = draws_->source().hint_for(*recipe);
  }

 private:
  [[nodiscard]] std::optional<Recipe> blamed_in(const std::string& input) const {
    const auto recipe = recipe_in(input);
    return recipe ? std::optional(draws_->untrimmed(*recipe)) : std::nullopt;
  }

  ByteSpace bytes_;
  std::unique_ptr<RecipeDraws> draws_;
  Strings seeds_;
};

}  // namespace mixing

std::unique_ptr<InputSpace> mixed_space(ByteSpace bytes, std::unique_ptr<RecipeDraws> draws,
                                        std::uint64_t seed) {
  if (!draws) return std::make_unique<ByteSpace>(std::move(bytes));
  return std::make_unique<mixing::MixedSpace>(std::move(bytes), std::move(draws), Random(seed, "chains"));
}

}  // namespace guardfuzz
