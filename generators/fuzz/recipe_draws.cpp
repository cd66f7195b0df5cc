#include "generators/fuzz/recipe_draws.hpp"

#include <algorithm>
#include <set>

namespace guardfuzz {
namespace drawing {

// Puts up to `count` of the transforms, in their order, before the recipe's own links.
Recipe with_links(const CaseSource& source, const Recipe& start, const Strings& transforms, std::size_t count,
                  Random& random) {
  auto recipe = start;
  std::set<std::size_t> chosen;
  for (std::size_t attempt = 0; attempt < transforms.size() && chosen.size() < count; ++attempt) {
    auto more = chosen;
    more.insert(random.below(transforms.size()));
    Recipe longer{start.seed};
    for (const auto index : more) longer.chain.push_back(transforms[index]);
    longer.chain.append_range(start.chain);
    if (source.build(longer)) std::tie(recipe, chosen) = std::pair(std::move(longer), std::move(more));
  }
  return recipe;
}

constexpr std::size_t most_links = 4;

class ProxyDraws final : public RecipeDraws {
 public:
  ProxyDraws(const ProxySource& source, std::vector<const ProxySeed*> seeds, ProxyFeatures features,
             Level level)
      : source_(source), features_(std::move(features)), seeds_(std::move(seeds)) {
    for (const auto* seed : seeds_) {
      if (&source.control_for(*seed) == seed) controls_.push_back(seed->id);
    }
    for (const auto& transform : source.transforms()) {
      if (transform.level <= level)
        (ProxySource::changes_policy(transform.name) ? on_entries_ : on_request_).push_back(transform.name);
    }
  }

  [[nodiscard]] const CaseSource& source() const override { return source_; }

  Recipe draw(Random& random) override {
    // Under many policies, a proxy that refuses everything is right.
    if (controls_drawn_ < controls_.size()) return {controls_[controls_drawn_++]};
    // Another policy costs a start of the proxy.
    constexpr std::size_t draws_per_policy = 100;
    if (drawn_++ % draws_per_policy == 0) {
      const auto* first = random.pick(seeds_);
      entry_links_ = with_links(source_, {first->id}, on_entries_, random.below(2), random).chain;
      under_policy_ = seeds_;
      std::erase_if(under_policy_, [&](const ProxySeed* seed) { return seed->policy != first->policy; });
    }
    const Recipe start{random.pick(under_policy_)->id, entry_links_};
    return with_links(source_, start, on_request_, 1 + random.below(most_links), random);
  }

  [[nodiscard]] bool covers(const Recipe& recipe) const override {
    const auto* seed = source_.find_seed(recipe.seed);
    return seed != nullptr && features_.cover(*seed) &&
           std::ranges::all_of(untrimmed(recipe).chain, [&](const std::string& link) {
             return std::ranges::count(ProxySource::changes_policy(link) ? on_entries_ : on_request_, link) >
                    0;
           });
  }

  [[nodiscard]] std::string control(const std::string& seed) const override {
    return source_.control_for(*source_.find_seed(seed)).id;
  }
  [[nodiscard]] std::string rule(const std::string& seed) const override {
    return source_.find_seed(seed)->rule;
  }

  [[nodiscard]] std::vector<Recipe> trimmed(const Recipe& recipe) const override {
    return source_.trimmed(recipe);
  }

  [[nodiscard]] Recipe untrimmed(Recipe recipe) const override {
    std::erase_if(recipe.chain, ProxySource::is_drop_link);
    return recipe;
  }

 private:
  const ProxySource& source_;
  ProxyFeatures features_;
  std::vector<const ProxySeed*> seeds_, under_policy_;
  Strings controls_, on_request_, on_entries_, entry_links_;
  std::size_t controls_drawn_ = 0;
  std::size_t drawn_ = 0;
};

class SettingsDraws final : public RecipeDraws {
 public:
  explicit SettingsDraws(const SettingsVariants& source) : source_(source) {}

  [[nodiscard]] const CaseSource& source() const override { return source_; }

  Recipe draw(Random& random) override {
    const Recipe start{random.pick(source_.seeds())};
    return with_links(source_, start, transforms_, 1 + random.below(most_links), random);
  }

  [[nodiscard]] std::string control(const std::string& /*seed*/) const override {
    return source_.seeds().front();
  }
  [[nodiscard]] std::string rule(const std::string& seed) const override {
    const auto& twins = source_.twins_of(seed);
    return twins.row.faulty && seed == twins.id ? "clean-file" : twins.row.kind;
  }

 private:
  const SettingsVariants& source_;
  Strings transforms_ = SettingsVariants::transforms();
};

}  // namespace drawing

std::unique_ptr<RecipeDraws> proxy_draws(const ProxySource& source, std::vector<const ProxySeed*> seeds,
                                         const ProxyFeatures& features, Level level) {
  return std::make_unique<drawing::ProxyDraws>(source, std::move(seeds), features, level);
}

std::unique_ptr<RecipeDraws> settings_draws(const SettingsVariants& source) {
  return std::make_unique<drawing::SettingsDraws>(source);
}

}  // namespace guardfuzz
