#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "generators/case_source.hpp"
#include "harness/cli/run_options.hpp"
#include "harness/engine/progress.hpp"
#include "harness/engine/workers.hpp"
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
    Outcome outcome = Outcome::no_opinion;
    std::unique_ptr<const Verdict> failure;  // kept only with a fault
    std::size_t size = 0;                    // of the input, likewise
    float seconds = 0;
    bool counted = false;
    bool stalled_twice = false;
    std::string cause;  // if name_cause() gave it one

    [[nodiscard]] bool is(FaultKind kind) const { return failure && failure->is(kind); }
  };
  // Neighbouring recipes with one key go to one worker, in order, for a target that is costly to set up.
  using BatchKey = std::function<std::string(const Recipe&)>;

  Engine(const CaseSource& source, Target& target, const RunOptions& options);

  // Runs the recipes that belong to this shard and counts them in the result. None runs twice.
  void run(const std::vector<Recipe>& recipes, const BatchKey& batch_key = {});
  // Runs them in every shard without counting them, to decide what to run.
  void probe(const std::vector<Recipe>& recipes, const BatchKey& batch_key = {});
  // Tells the progress bar how many cases will follow the next run().
  void expect_more(std::size_t count) { progress_.expect(count / options_.shards); }
  // Null if the recipe has not run or does not apply.
  [[nodiscard]] const Record* record(const Recipe& recipe) const;
  // Visits the counted records, in the order that run() got them.
  void for_each_record(const std::function<void(const Record&)>& visit) const;
  // Puts a case that has run under this cause, which the caller found by shrinking its text.
  void name_cause(const Recipe& recipe, std::string cause) {
    records_.at(recipe.id()).record->cause = std::move(cause);
  }
  // Lends the workers to the caller, for cases outside the result.
  void for_each(std::size_t count, const std::function<void(Runner&, std::size_t)>& work) {
    workers_.for_each(count, work);
  }
  // Runs one case now, outside the result.
  Verdict run_now(const Case& test_case);

  // Shrinks each failing chain to its cause, groups by kind and cause, and runs each group's smallest case
  // again to tell flaky from certain. Findings get a replay command made from `arguments`. After Ctrl-C it
  // runs nothing,
  // and concludes from what is known.
  RunResult conclude(RunKind command, const Arguments& arguments);

 private:
  struct Group;

  void execute(const std::vector<const Recipe*>& recipes, const BatchKey& batch_key, bool counted);
  // Runs the recipe unless it has run. Safe to call from all workers.
  const Record* record_of(Runner& runner, const Recipe& recipe);

  // Without a runner, it goes by the cases that have run.
  const Record* smallest(Runner* runner, const Record& failing);
  std::vector<Group> group_by_cause(const std::vector<const Record*>& failing);
  Verdict run_steadily(Runner& runner, const Case& test_case, Record& record);
  // Repeats each example. Returns true if the grouping must be redone, since a case that others were shrunk
  // to is flaky.
  bool find_flaky(std::vector<Group>& groups);
  static void merge_flaky(std::vector<Group>& groups);
  [[nodiscard]] Finding describe(const Group& group) const;

  const CaseSource& source_;
  RunOptions options_;
  Workers workers_;
  Progress progress_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  struct Entry {
    std::mutex running;
    bool tried = false;
    std::optional<Record> record;  // empty for a recipe that does not apply
  };
  std::unordered_map<std::string, Entry> records_;  // by id
  std::vector<const Record*> counted_;
  std::unordered_set<const Record*> flaky_;

  std::mutex mutex_;
  bool announced_ = false;
  std::unordered_set<const Record*>
      beside_exception_;                 // not excepted, though a simpler case that fails alike is
  std::set<std::string> chance_stalls_;  // ids of cases that stalled once only
  std::atomic<int> repeated_stalls_ = 0;
  std::uint64_t plan_hash_ = 0;  // of the recipes of all shards
};

}  // namespace guardfuzz
