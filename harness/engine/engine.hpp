#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "generators/case_source.hpp"
#include "harness/cli/run_options.hpp"
#include "reports/run_result.hpp"
#include "targets/target.hpp"

namespace guardfuzz {

// Runs cases on all cores and turns their faults into findings. Shared by every kind of target.
// A command runs its stages (controls, seeds, variants) with probe() and run(), then calls conclude().
class Engine {
 public:
  struct Record {
    Recipe recipe;
    Expected expected = Expected::either;
    std::string outcome;
    std::shared_ptr<const Fault> fault;
    float seconds = 0;
    bool counted = false;
  };
  // Neighbouring recipes with one key go to one worker, in order, for a target that is costly to set up.
  using BatchKey = std::function<std::string(const Recipe&)>;

  Engine(const CaseSource& source, Target& target, const RunOptions& options);
  ~Engine();

  // Runs the recipes that belong to this shard and counts them in the result. None runs twice.
  void run(const std::vector<Recipe>& recipes, const BatchKey& batch_key = {});
  // Runs them in every shard without counting them, to decide what to run.
  void probe(const std::vector<Recipe>& recipes, const BatchKey& batch_key = {});
  // Null if the recipe has not run or does not apply.
  [[nodiscard]] const Record* record(const Recipe& recipe) const;
  // Runs one case now, outside the result.
  Verdict run_now(const Case& test_case);

  // Shrinks each failing chain to its cause, groups by kind and cause, and runs each group's smallest case
  // again to tell flaky from certain. Findings get a replay command made from `arguments`.
  RunResult conclude(const std::string& command, const Arguments& arguments);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace guardfuzz
