#pragma once

#include <memory>

#include "generators/case_source.hpp"
#include "generators/proxy/proxy_source.hpp"
#include "generators/random.hpp"
#include "generators/settings/settings_variants.hpp"

namespace guardfuzz {

// Random chains over a source's seeds, for a guard that gives no coverage.
class RecipeDraws {
 public:
  virtual ~RecipeDraws() = default;

  [[nodiscard]] virtual const CaseSource& source() const = 0;
  // May depend on the draws before it, so it is for one thread.
  virtual Recipe draw(Random& random) = 0;

  // False for a saved recipe that the present options leave out.
  [[nodiscard]] virtual bool covers(const Recipe& /*recipe*/) const { return true; }

  // The simplest seed of this one's sort. A fault that it shows too stands for all of the sort.
  [[nodiscard]] virtual std::string control(const std::string& seed) const = 0;
  // What the seed tests, which is the cause when the seed itself fails.
  [[nodiscard]] virtual std::string rule(const std::string& seed) const = 0;

  // The recipe with one more link that makes its case smaller. Such links are no part of a cause.
  [[nodiscard]] virtual std::vector<Recipe> trimmed(const Recipe& /*recipe*/) const { return {}; }
  [[nodiscard]] virtual Recipe untrimmed(Recipe recipe) const { return recipe; }
};

// `source` must outlive the result.
std::unique_ptr<RecipeDraws> proxy_draws(const ProxySource& source, std::vector<const ProxySeed*> seeds,
                                         const ProxyFeatures& features, Level level);
std::unique_ptr<RecipeDraws> settings_draws(const SettingsVariants& source);

}  // namespace guardfuzz
