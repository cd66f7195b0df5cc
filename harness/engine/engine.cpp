#include "harness/engine/engine.hpp"

#include <format>

#include "targets/process/interrupt.hpp"

namespace guardfuzz {

Engine::Engine(const CaseSource& source, Target& target, const RunOptions& options)
    : source_(source), options_(options), workers_(target, options.jobs) {}

void Engine::run(const std::vector<Recipe>& recipes, const BatchKey& batch_key) {
  std::vector<const Recipe*> ours;
  for (const auto& recipe : recipes) {
    plan_hash_ += stable_hash(recipe.id());
    const auto key = batch_key ? batch_key(recipe) : recipe.id();
    if (stable_hash(key) % options_.shards == options_.shard - 1) ours.push_back(&recipe);
  }
  unless_interrupted([&] { execute(ours, batch_key, true); });
  for (const auto* recipe : ours) {
    auto& record = records_.at(recipe->id()).record;
    if (record && !std::exchange(record->counted, true)) counted_.push_back(&*record);
  }
  throw_if_interrupted();
}

void Engine::probe(const std::vector<Recipe>& recipes, const BatchKey& batch_key) {
  execute(mapped(recipes, [](const Recipe& recipe) { return &recipe; }), batch_key, false);
}

void Engine::execute(const std::vector<const Recipe*>& recipes, const BatchKey& batch_key, bool counted) {
  std::vector<const Recipe*> fresh;
  std::vector<std::size_t> batch_starts;
  for (const auto* recipe : recipes) {
    if (!records_.try_emplace(recipe->id()).second) continue;
    if (!batch_key || fresh.empty() || batch_key(*recipe) != batch_key(*fresh.back()))
      batch_starts.push_back(fresh.size());
    fresh.push_back(recipe);
  }
  batch_starts.push_back(fresh.size());

  const auto drawing = progress_.begin(fresh.size());
  workers_.for_each(batch_starts.size() - 1, [&](Runner& runner, std::size_t batch) {
    for (auto i = batch_starts[batch]; i < batch_starts[batch + 1]; ++i) {
      throw_if_interrupted();
      const auto* record = record_of(runner, *fresh[i]);
      const bool failed =
          record != nullptr && record->failure && record->failure->fault->severity != Severity::note;
      progress_.advance(failed);
      const std::scoped_lock lock(mutex_);
      if (failed && counted && options_.announces && !std::exchange(announced_, true)) {
        progress_.announce(std::format("first finding: {} in {}", name_of(record->failure->fault->kind),
                                       record->recipe.id()));
      }
    }
  });
}

// A busy machine can make any guard miss its time limit once. That must neither fail the run nor decide what
// else is tested, so a stall is tried again at once, until it is clear that the guard does stall.
Verdict Engine::run_steadily(Runner& runner, const Case& test_case, Record& record) {
  constexpr int most_retried = 3;
  auto verdict = runner.run(test_case);
  if (!verdict.timed_out() || repeated_stalls_ >= most_retried) return verdict;
  auto again = runner.confirm(test_case);
  record.stalled_twice = again.timed_out();
  if (record.stalled_twice) ++repeated_stalls_;
  const std::scoped_lock lock(mutex_);
  if (record.stalled_twice || std::ssize(chance_stalls_) > most_retried) return verdict;
  chance_stalls_.insert(test_case.recipe.id());
  return again;
}

const Engine::Record* Engine::record_of(Runner& runner, const Recipe& recipe) {
  std::unique_lock lock(mutex_);
  auto& entry = records_[recipe.id()];
  lock.unlock();
  if (const std::scoped_lock running(entry.running); !std::exchange(entry.tried, true)) {
    const auto test_case = source_.build(recipe);
    if (!test_case) return nullptr;
    Record record{.recipe = recipe, .expected = test_case->expected};
    auto verdict = run_steadily(runner, *test_case, record);
    record.outcome = verdict.outcome;
    record.seconds = static_cast<float>(verdict.seconds);
    entry.record = std::move(record);
    if (verdict.fault) {
      entry.record->size = test_case->size();
      entry.record->failure = std::make_unique<const Verdict>(std::move(verdict));
    }
  }
  return entry.record ? &*entry.record : nullptr;
}

const Engine::Record* Engine::record(const Recipe& recipe) const {
  const auto found = records_.find(recipe.id());
  return found == records_.end() || !found->second.record ? nullptr : &*found->second.record;
}

void Engine::for_each_record(const std::function<void(const Record&)>& visit) const {
  for (const auto* record : counted_) visit(*record);
}

Verdict Engine::run_now(const Case& test_case) {
  Verdict verdict;
  workers_.for_each(1, [&](Runner& runner, std::size_t) { verdict = runner.confirm(test_case); });
  return verdict;
}

}  // namespace guardfuzz
