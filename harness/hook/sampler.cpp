#include "harness/hook/sampler.hpp"

#include <algorithm>

#include "generators/hook/flaws.hpp"
#include "generators/hook/transform.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t most_unsampled = 8;
constexpr int least_runs = 3;
constexpr int most_failures = 3;
constexpr std::uint64_t spot_check_one_in = 24;

bool is_scout(const Recipe& recipe) {
  return recipe.chain.size() == 1 && std::ranges::any_of(known_flaws(), [&](const Flaw& flaw) {
           return std::ranges::contains(flaw.scouts, recipe.chain[0]);
         });
}

}  // namespace

VariantSampler::VariantSampler(Engine& engine, const SeedOptions& options,
                               const std::vector<const Seed*>& seeds)
    : engine_(engine) {
  if (options.exhaustive || std::ranges::none_of(seeds, &Seed::discovered)) return;
  for (const auto* seed : seeds) {
    if (seed->discovered || (seed->built_in() && !options.states_scope())) sampled_.insert(seed);
  }
  if (sampled_.size() <= most_unsampled) sampled_.clear();
}

bool VariantSampler::failed(const Recipe& recipe) const {
  const auto* record = engine_.record(recipe);
  return record != nullptr && record->failure;
}

bool VariantSampler::plainer_failed(const Recipe& recipe) const {
  return std::ranges::any_of(find_transform(recipe.chain[0])->plainer, [&](const std::string& link) {
    return failed({recipe.seed, {link}}) || plainer_failed({recipe.seed, {link}});
  });
}

void VariantSampler::thin(const Seed& seed, std::vector<Recipe>& variants) {
  if (!sampled_.contains(&seed)) return;
  const bool dangerous = seed.expected == Expected::deny;
  // A harmless seed seldom fails by its surroundings, so it needs no scouts.
  const auto is_scouting = [&](const Recipe& recipe) {
    return dangerous && is_scout(recipe) && find_transform(recipe.chain[0])->premises.empty();
  };
  const auto scouts = variants | std::views::filter(is_scouting) | std::ranges::to<std::vector>();
  engine_.run(scouts);
  auto behaviour = seed.call.tool_name + std::string(name_of(seed.expected));
  for (const auto& scout : scouts) behaviour += failed(scout) ? scout.chain[0] : "";
  const bool is_new = ++behaviours_[behaviour] == 1;

  left_out_ += std::erase_if(variants, [&](const Recipe& recipe) {
    const auto& transform = *find_transform(recipe.chain[0]);
    if (dangerous && is_scout(recipe)) return false;
    if (recipe.chain.size() > 1) return !is_new;
    const auto& history = histories_[{transform.name, seed.expected}];
    if (history.runs == 0) return false;
    if (history.findings > 0 || plainer_failed(recipe)) return true;
    // These change the words that a rule looks at, so one rule says little about the next.
    const bool per_rule =
        dangerous && transform.stage < Transform::Stage::structure && history.failures < most_failures;
    return !is_new && !per_rule && history.runs >= least_runs &&
           stable_hash(recipe.id()) % spot_check_one_in != 0;
  });
}

void VariantSampler::learn(const Seed& seed, const std::vector<Recipe>& variants) {
  if (!sampled_.contains(&seed)) return;
  for (const auto& recipe : variants) {
    if (recipe.chain.size() > 1) continue;
    auto& history = histories_[{recipe.chain[0], seed.expected}];
    ++history.runs;
    if (!failed(recipe)) continue;
    ++history.failures;
    engine_.probe(mapped(find_transform(recipe.chain[0])->plainer,
                         [&](const std::string& link) { return Recipe{seed.id, {link}}; }));
    if (!plainer_failed(recipe)) ++history.findings;
  }
}

}  // namespace guardfuzz
