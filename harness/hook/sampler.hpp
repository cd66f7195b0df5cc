#pragma once

#include <map>
#include <set>

#include "harness/engine/engine.hpp"
#include "harness/hook/options.hpp"

namespace guardfuzz {

// Chooses the variants that are worth running when a guard has many rules. A few scouts try every rule. A
// rule that answers them in a new way gets every transform, and the others get those that could still show
// something new. It goes by verdicts alone, so its choice is the same on every machine.
class VariantSampler {
 public:
  // It leaves alone the seeds that the user stated, and all of them if they are few.
  VariantSampler(Engine& engine, const SeedOptions& options, const std::vector<const Seed*>& seeds);

  // Runs the scouts among one seed's variants, and removes from them what is not worth running.
  void thin(const Seed& seed, std::vector<Recipe>& variants);
  // Takes note of the variants once they have run.
  void learn(const Seed& seed, const std::vector<Recipe>& variants);

  [[nodiscard]] std::size_t left_out() const { return left_out_; }

 private:
  struct History {
    int runs = 0;
    int failures = 0;
    int findings = 0;  // failures where no plainer transform failed
  };

  [[nodiscard]] bool failed(const Recipe& recipe) const;
  [[nodiscard]] bool plainer_failed(const Recipe& recipe) const;

  Engine& engine_;
  std::set<const Seed*> sampled_;
  std::map<std::pair<std::string, Expected>, History> histories_;  // by transform and sort of seed
  std::map<std::string, int> behaviours_;  // how many seeds answered the scouts in each way
  std::size_t left_out_ = 0;
};

}  // namespace guardfuzz
