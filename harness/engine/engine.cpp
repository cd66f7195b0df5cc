#include "harness/engine/engine.hpp"

#include <format>

#include "targets/process/interrupt.hpp"

namespace guardfuzz {

Engine::Engine(const CaseSource& source, Target& target, const RunOptions& options)
    : source_(source), options_(options), workers_(target, options.jobs) {}

void Engine::run(const std::vector<Recipe>& recipes, const BatchKey& batch_key) {
  std::vector<const Recipe*> ours;
  for (const auto& recipe : recipes) {
    const auto key = batch_key ? batch_key(recipe) : recipe.id();
    if (stable_hash(key) % options_.shards == options_.shard - 1) ours.push_back(&recipe);
  }
  execute(ours, batch_key, true);
  for (const auto* recipe : ours) {
    auto& record = records_.at(recipe->id());
    if (record && !std::exchange(record->counted, true)) counted_.push_back(&*record);
  }
}

void Engine::probe(const std::vector<Recipe>& recipes, const BatchKey& batch_key) {
  std::vector<const Recipe*> all;
  all.reserve(recipes.size());
  for (const auto& recipe : recipes) all.push_back(&recipe);
  execute(all, batch_key, false);
}

void Engine::execute(const std::vector<const Recipe*>& recipes, const BatchKey& batch_key, bool counted) {
  std::vector<std::pair<const Recipe*, std::optional<Record>*>> fresh;
  std::vector<std::size_t> batch_starts;
  for (const auto* recipe : recipes) {
    const auto [entry, added] = records_.try_emplace(recipe->id());
    if (!added) continue;
    if (!batch_key || fresh.empty() || batch_key(*recipe) != batch_key(*fresh.back().first))
      batch_starts.push_back(fresh.size());
    fresh.emplace_back(recipe, &entry->second);
  }
  batch_starts.push_back(fresh.size());

  const auto drawing = progress_.begin(fresh.size());
  workers_.for_each(batch_starts.size() - 1, [&](Runner& runner, std::size_t batch) {
    for (auto i = batch_starts[batch]; i < batch_starts[batch + 1]; ++i) {
      throw_if_interrupted();
      auto& record = *fresh[i].second;
      if (const auto test_case = source_.build(*fresh[i].first))
        record = remember(*test_case, runner.run(*test_case));
      const bool failed = record && record->fault && record->fault->severity != Severity::note;
      progress_.advance(failed);
      const std::scoped_lock lock(mutex_);
      if (failed && counted && options_.announces && !std::exchange(announced_, true)) {
        progress_.announce(std::format("first finding: {} in {}", record->fault->kind, record->recipe.id()));
      }
    }
  });
}

Engine::Record Engine::remember(const Case& test_case, Verdict verdict) {
  Record record{.recipe = test_case.recipe,
                .expected = test_case.expected,
                .outcome = std::move(verdict.outcome),
                .seconds = static_cast<float>(verdict.seconds)};
  if (!verdict.fault) return record;
  record.reply = to_text(verdict.reply);
  record.size = to_text(test_case.input).size();
  const auto& fault = *verdict.fault;
  const std::scoped_lock lock(mutex_);
  auto& shared = faults_[join(
      {fault.kind, fault.cause, fault.detail, fault.hint, std::to_string(static_cast<int>(fault.severity))},
      "\n")];
  if (!shared) shared = std::make_shared<const Fault>(fault);
  record.fault = shared;
  return record;
}

const Engine::Record* Engine::record(const Recipe& recipe) const {
  const auto found = records_.find(recipe.id());
  return found == records_.end() || !found->second ? nullptr : &*found->second;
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
