#include "harness/hook/plan.hpp"

#include <set>

#include "targets/process/interrupt.hpp"

namespace guardfuzz {

namespace {

class VariantPlanner {
 public:
  VariantPlanner(const HookCases& cases, Level level) : cases_(cases), level_(level) {}

  std::vector<Recipe> variants_of(const Seed& seed, const std::stop_token& stop) {
    const auto& tool = seed.call.tool_name;
    const bool with_envelopes =
        seed.source() == Seed::Source::user ||
        ((seed.expected == Expected::deny || tool == "Bash") && served_.emplace(tool, seed.expected).second);
    auto recipes = cases_.variants(seed, level_, with_envelopes, seen_, stop);

    std::erase_if(recipes, [&](const Recipe& recipe) {
      return find_transform(recipe.chain[0])->once_per_run && !used_.insert(recipe.chain[0]).second;
    });
    return recipes;
  }

 private:
  const HookCases& cases_;
  Level level_;
  std::unordered_set<std::uint64_t> seen_;
  std::set<std::pair<std::string, Expected>> served_;
  std::set<std::string> used_;
};

}  // namespace

VariantPlan::VariantPlan(const HookCases& cases, std::vector<const Seed*> seeds, Level level)
    : waves_(level == Level::seeds ? 0 : seeds.size()),
      planner_([this, planner = VariantPlanner(cases, level),
                all = std::move(seeds)](const std::stop_token& stop) mutable {
        for (std::size_t i = 0; i < waves_.size() && !stop.stop_requested(); ++i) {
          try {
            auto recipes = planner.variants_of(*all[i], stop);
            waiting_ += recipes.size();
            waves_[i].set_value(std::move(recipes));
          } catch (...) {
            waves_[i].set_exception(std::current_exception());
          }
        }
      }) {}

std::vector<Recipe> VariantPlan::take(std::size_t seed) {
  auto wave = waves_.at(seed).get_future();
  while (wave.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) throw_if_interrupted();
  auto recipes = wave.get();
  waiting_ -= recipes.size();
  return recipes;
}

}  // namespace guardfuzz
