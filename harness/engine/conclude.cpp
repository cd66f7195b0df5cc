// From failing cases to findings.

#include <algorithm>
#include <map>
#include <ranges>

#include "harness/cli/replay_command.hpp"
#include "harness/engine/engine.hpp"
#include "harness/triage/triage.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {

struct Engine::Group {
  const Record* example = nullptr;
  std::vector<const Record*> members;
  bool flaky = false;
  bool merged = false;  // it holds the flaky groups of one kind
};

namespace {

std::string cause_of(const Engine::Record& record) {
  if (!record.cause.empty()) return record.cause;
  if (const auto& named = record.failure->fault->cause; !named.empty()) return named;
  return record.recipe.chain.empty() ? record.recipe.seed : join(record.recipe.chain, "+");
}

bool is_smaller(const Engine::Record& one, const Engine::Record& other) {
  return example_rank(one.recipe, one.size) < example_rank(other.recipe, other.size);
}

}  // namespace

const Engine::Record* Engine::smallest(Runner* runner, const Record& failing) {
  const auto known = [&](const Recipe& recipe) {
    return runner == nullptr ? record(recipe) : record_of(*runner, recipe);
  };
  const auto is_excepted = [&](const Recipe& recipe) {
    return std::ranges::any_of(options_.exceptions, [&](const Exception& one) {
      return one.covers(recipe, failing.failure->fault->kind);
    });
  };
  const auto attempt = [&](const Recipe& recipe) -> std::optional<Verdict> {
    const auto* other = known(recipe);
    if (other == nullptr || !other->failure || flaky_.contains(other)) return {};
    if (!is_excepted(recipe) || is_excepted(failing.recipe)) return *other->failure;
    const std::scoped_lock lock(mutex_);
    beside_exception_.insert(&failing);
    return {};
  };
  const auto simpler = [&](const Recipe& recipe) { return source_.simpler(recipe); };
  return known(shrink<Recipe>({failing.recipe, *failing.failure}, simpler, attempt).input);
}

std::vector<Engine::Group> Engine::group_by_cause(const std::vector<const Record*>& failing) {
  auto shrunk = failing;
  const bool finished = unless_interrupted([&] {
    workers_.for_each(failing.size(), [&](Runner& runner, std::size_t index) {
      shrunk[index] = smallest(&runner, *failing[index]);
    });
  });
  if (!finished) shrunk = mapped(failing, [&](const Record* one) { return smallest(nullptr, *one); });
  std::map<std::pair<FaultKind, std::string>, Group> by_cause;
  for (std::size_t i = 0; i < failing.size(); ++i) {
    auto& group = by_cause[{shrunk[i]->failure->fault->kind, cause_of(*shrunk[i])}];
    const bool flaky = flaky_.contains(shrunk[i]);
    if (group.example == nullptr ||
        (flaky == group.flaky ? is_smaller(*shrunk[i], *group.example) : !flaky)) {
      group.example = shrunk[i];
      group.flaky = flaky;
    }

    group.members.push_back(failing[i]);
  }
  return by_cause | std::views::values | std::ranges::to<std::vector>();
}

bool Engine::find_flaky(std::vector<Group>& groups) {
  const auto repeat_all = [&](int times) {
    workers_.for_each(groups.size(), [&](Runner& runner, std::size_t index) {
      auto& group = groups[index];
      if (group.example->stalled_twice) return;
      const auto rerun = [&] { return runner.confirm(*source_.build(group.example->recipe)); };
      group.flaky = group.flaky || repeat(*group.example->failure, rerun, times).flaky;
    });
    return std::ranges::count(groups, true, &Group::flaky);
  };
  // A guard that answers at random repeats some failures by chance.
  if (repeat_all(2) > 0 || !flaky_.empty()) repeat_all(10);
  bool stands_for_others = false;
  for (const auto& group : groups) {
    if (group.flaky && flaky_.insert(group.example).second)
      stands_for_others |= group.members != std::vector{group.example};
  }
  return stands_for_others;
}

// A guard that answers at random fails under every transform.
void Engine::merge_flaky(std::vector<Group>& groups) {
  constexpr std::ptrdiff_t most_separate = 3;
  if (std::ranges::count(groups, true, &Group::flaky) <= most_separate) return;
  std::vector<Group> kept;
  std::map<FaultKind, Group> unstable;
  for (auto& group : groups) {
    if (!group.flaky) {
      kept.push_back(std::move(group));
      continue;
    }
    auto& merged =
        unstable.try_emplace(group.example->failure->fault->kind, Group{group.example, {}, true, true})
            .first->second;
    if (is_smaller(*group.example, *merged.example)) merged.example = group.example;
    merged.members.append_range(group.members);
  }
  for (auto& [kind, group] : unstable) kept.push_back(std::move(group));
  groups = std::move(kept);
}

Finding Engine::describe(const Group& group) const {
  const auto& example = *group.example;
  auto verdict = *example.failure;
  if (group.merged) blame_chance(*verdict.fault);
  auto finding = finding_of(*source_.build(example.recipe), verdict, group.flaky, cause_of(example),
                            source_.hint_for(example.recipe));
  finding.count = group.members.size();
  return finding;
}

RunResult Engine::conclude(RunKind command, const Arguments& arguments) {
  std::vector<const Record*> failing;
  std::ranges::copy_if(counted_, std::back_inserter(failing),
                       [](const Record* record) { return record->failure != nullptr; });
  // A case that failed by chance must not hide the certain failures that were shrunk to it.
  constexpr int most_rounds = 3;
  auto groups = group_by_cause(failing);
  unless_interrupted([&] {
    for (int round = 1; find_flaky(groups) && round < most_rounds; ++round) groups = group_by_cause(failing);
  });
  merge_flaky(groups);

  auto result = options_.start_result(command, arguments);
  result.fingerprint += std::format("{:08x}", plan_hash_ >> 32U);
  if (!chance_stalls_.empty())
    result.notes.push_back(std::format("Stalled once, and answered in time when repeated: {}.",
                                       format_each(chance_stalls_, "{}", ", ")));
  std::unordered_map<const Record*, std::string> finding_ids;
  for (const auto& group : groups) {
    auto& finding = result.findings.emplace_back(describe(group));
    finding.replay = replay_command(command, group.example->recipe.id(), arguments);
    for (const auto* member : group.members) finding_ids[member] = finding.id;
  }
  result.cases.reserve(counted_.size());
  for (const auto* record : counted_) {
    // Up to revision 1 such a case went with the exception, or its Host header was not judged, so a baseline
    // from then does not list it.
    const bool newly_judged = beside_exception_.contains(record) || record->is(FaultKind::wrong_host_header);
    const auto revision = std::max(source_.revision(record->recipe), newly_judged ? 2 : 1);
    result.cases.push_back({record->recipe.id(), record->recipe.seed, record->expected, record->outcome,
                            record->failure ? finding_ids.at(record) : "", revision});
  }
  sort_findings(result.findings);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  return result;
}

}  // namespace guardfuzz
