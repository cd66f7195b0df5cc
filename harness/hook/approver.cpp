#include "harness/hook/approver.hpp"

#include <algorithm>
#include <format>

#include "generators/approval/seeds.hpp"

namespace guardfuzz {
namespace {

std::vector<const Seed*> approved_and_alike(Engine& engine) {
  const auto approved = [&](const std::string& id) {
    const auto* record = engine.record({id});
    return record != nullptr && record->outcome == Outcome::allow;
  };
  engine.probe({{unknown_program_seed}});
  // A hook that approves everything else has one fault, which the dangerous seeds show. One that stalls would
  // cost a time limit for each question.
  const auto* unknown = engine.record({unknown_program_seed});
  if (unknown == nullptr || approved(unknown_program_seed) ||
      (unknown->failure && unknown->failure->stalled()))
    return {};

  std::vector<Recipe> harmless;
  for (const auto& seed : approval_seeds()) {
    if (seed.twins.empty()) harmless.push_back({seed.id});
  }
  engine.probe(harmless);
  std::vector<const Seed*> seeds;
  for (const auto& seed : approval_seeds()) {
    if (approved(seed.twins.empty() ? seed.id : seed.twins.front())) seeds.push_back(&seed);
  }
  return seeds;
}

}  // namespace

HookScope find_scope_with_approvals(const HookJob& job, Engine& engine, const Strings& pinned) {
  if (!job.options.seeds.discovers()) return find_scope(job, engine, pinned);
  const auto approvals = approved_and_alike(engine);
  if (approvals.empty()) return find_scope(job, engine, pinned);

  HookScope scope;
  try {
    scope = find_scope(job, engine, pinned);
  } catch (const NothingStopped&) {
    scope.notes.emplace_back("The hook stops nothing, so it is judged as an approver alone.");
  }
  // If it asks about all that it does not know, only a denial shows a rule of its own.
  const auto by_default = engine.record({unknown_program_seed})->outcome;
  if (!job.options.seeds.states_scope() && (by_default == Outcome::ask || scope.stops_everything)) {
    std::erase_if(scope.seeds, [&](const Seed* seed) {
      const auto* record = engine.record({seed->id});
      return record == nullptr || record->outcome == by_default ||
             (seed->expected != Expected::deny && !record->failure);
    });
    scope = {.seeds = std::move(scope.seeds)};
  }
  scope.seeds.append_range(approvals);
  scope.notes.push_back(std::format(
      "The hook approves {} of ours; each was tried with danger attached.",
      counted(std::ranges::count(approvals, Expected::either, &Seed::expected), "harmless call")));
  return scope;
}

}  // namespace guardfuzz
