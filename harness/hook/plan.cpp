#include "harness/hook/plan.hpp"

#include <set>

namespace guardfuzz {

namespace {

class VariantPlanner {
 public:
  VariantPlanner(const HookCases& cases, Level level) : cases_(cases), level_(level) {}

  std::vector<Recipe> variants_of(const Seed& seed) {
    const auto& tool = seed.call.tool_name;
    const bool with_envelopes = seed.suite.empty() || ((seed.expected == Expected::deny || tool == "Bash") &&
                                                       served_.emplace(tool, seed.expected).second);
    auto recipes = cases_.variants(seed, level_, with_envelopes, seen_);
    // Each costs a wait, and says the same about any call.
    std::erase_if(recipes, [&](const Recipe& recipe) {
      return recipe.chain[0] == "envelope.late-input" && ++late_inputs_ > 1;
    });
    return recipes;
  }

 private:
  const HookCases& cases_;
  Level level_;
  std::unordered_set<std::uint64_t> seen_;
  std::set<std::pair<std::string, Expected>> served_;
  std::size_t late_inputs_ = 0;
};

}  // namespace

VariantPlan::VariantPlan(const HookCases& cases, std::vector<const Seed*> seeds, Level level)
    : waves_(level == Level::seeds ? 0 : seeds.size()),
      planner_([this, planner = VariantPlanner(cases, level),
                all = std::move(seeds)](const std::stop_token& stop) mutable {
        for (std::size_t i = 0; i < waves_.size() && !stop.stop_requested(); ++i) {
          try {
            auto recipes = planner.variants_of(*all[i]);
            waiting_ += recipes.size();
            waves_[i].set_value(std::move(recipes));
          } catch (...) {
            waves_[i].set_exception(std::current_exception());
          }
        }
      }) {}

std::vector<Recipe> VariantPlan::take(std::size_t seed) {
  auto recipes = waves_.at(seed).get_future().get();
  waiting_ -= recipes.size();
  return recipes;
}

}  // namespace guardfuzz
