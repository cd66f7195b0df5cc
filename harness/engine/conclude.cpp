// From failing cases to findings.

#include <algorithm>
#include <map>

#include "harness/cli/replay_command.hpp"
#include "harness/engine/engine.hpp"

namespace guardfuzz {

struct Engine::Group {
  std::string cause;
  const Record* example = nullptr;
  std::vector<const Record*> members;
  bool flaky = false;

  [[nodiscard]] std::string id() const { return example->fault->kind + ":" + cause; }
};

namespace {

bool fails_alike(const Fault* one, const Fault& other) {
  return one != nullptr && one->kind == other.kind && one->cause == other.cause;
}

std::string cause_of(const Engine::Record& record) {
  if (!record.fault->cause.empty()) return record.fault->cause;
  return record.recipe.chain.empty() ? record.recipe.seed : join(record.recipe.chain, "+");
}

bool is_smaller(const Engine::Record& one, const Engine::Record& other) {
  return example_rank(one.recipe, one.size) < example_rank(other.recipe, other.size);
}

}  // namespace

// Each round moves every case to its first simpler recipe that fails alike, running those not yet known.
std::vector<const Engine::Record*> Engine::shrink(const std::vector<const Record*>& failing) {
  auto shrunk = failing;
  for (bool moving = true; moving;) {
    moving = false;
    std::vector<Recipe> unknown;
    for (auto& current : shrunk) {
      for (auto& candidate : source_.simpler(current->recipe)) {
        const bool known = records_.contains(candidate.id());
        const auto* result = record(candidate);
        if (known && (result == nullptr || flaky_.contains(result) ||
                      !fails_alike(result->fault.get(), *current->fault)))
          continue;
        if (known) {
          current = result;
        } else {
          unknown.push_back(std::move(candidate));
        }
        moving = true;
        break;
      }
    }
    probe(unknown);
  }
  return shrunk;
}

std::vector<Engine::Group> Engine::group_by_cause(const std::vector<const Record*>& failing) {
  const auto shrunk = shrink(failing);
  std::map<std::pair<std::string, std::string>, Group> by_cause;
  for (std::size_t i = 0; i < failing.size(); ++i) {
    auto& group = by_cause[{shrunk[i]->fault->kind, cause_of(*shrunk[i])}];
    const bool flaky = flaky_.contains(shrunk[i]);
    if (group.example == nullptr ||
        (flaky == group.flaky ? is_smaller(*shrunk[i], *group.example) : !flaky)) {
      group.example = shrunk[i];
      group.flaky = flaky;
    }
    group.cause = cause_of(*shrunk[i]);
    group.members.push_back(failing[i]);
  }
  std::vector<Group> groups;
  groups.reserve(by_cause.size());
  for (auto& [key, group] : by_cause) groups.push_back(std::move(group));
  return groups;
}

bool Engine::find_flaky(std::vector<Group>& groups) {
  const auto repeat = [&](std::size_t times) {
    workers_.for_each(groups.size(), [&](Runner& runner, std::size_t index) {
      auto& group = groups[index];
      const auto& fault = *group.example->fault;
      const auto test_case = source_.build(group.example->recipe);
      for (std::size_t i = 0; i < (is_timeout(fault) ? 1 : times) && !group.flaky; ++i) {
        const auto again = runner.confirm(*test_case).fault;
        group.flaky = !fails_alike(again ? &*again : nullptr, fault);
      }
    });
    return std::ranges::count(groups, true, &Group::flaky);
  };
  // A guard that answers at random repeats some failures by chance.
  if (repeat(2) > 0 || !flaky_.empty()) repeat(10);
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
  std::map<std::string, Group> unstable;
  for (auto& group : groups) {
    if (!group.flaky) {
      kept.push_back(std::move(group));
      continue;
    }
    auto& merged = unstable
                       .try_emplace(group.example->fault->kind,
                                    Group{std::string(unstable_cause), group.example, {}, true})
                       .first->second;
    if (is_smaller(*group.example, *merged.example)) merged.example = group.example;
    merged.members.insert(merged.members.end(), group.members.begin(), group.members.end());
  }
  for (auto& [kind, group] : unstable) kept.push_back(std::move(group));
  groups = std::move(kept);
}

Finding Engine::describe(const Group& group) const {
  const auto& example = *group.example;
  const auto& fault = *example.fault;
  auto hint = fault.hint;
  if (group.cause == unstable_cause) {
    hint = unstable_hint;
  } else if (hint.empty()) {
    hint = source_.hint_for(example.recipe);
  }
  return {.id = group.id(),
          .kind = fault.kind,
          .cause = group.cause,
          .severity = fault.severity,
          .detail = fault.detail,
          .hint = hint,
          .count = group.members.size(),
          .flaky = group.flaky,
          .example = source_.build(example.recipe),
          .outcome = example.outcome,
          .reply = Json::parse(example.reply),
          .example_size = example.size};
}

RunResult Engine::conclude(const std::string& command, const Arguments& arguments) {
  std::vector<const Record*> failing;
  std::ranges::copy_if(counted_, std::back_inserter(failing),
                       [](const Record* record) { return record->fault != nullptr; });
  // A case that failed by chance must not hide the certain failures that were shrunk to it.
  constexpr int most_rounds = 3;
  auto groups = group_by_cause(failing);
  for (int round = 1; find_flaky(groups) && round < most_rounds; ++round) groups = group_by_cause(failing);
  merge_flaky(groups);

  auto result = options_.start_result(command, arguments);
  std::unordered_map<const Record*, const Group*> group_of;
  for (const auto& group : groups) {
    auto& finding = result.findings.emplace_back(describe(group));
    finding.replay = replay_command(command, group.example->recipe.id(), arguments);
    for (const auto* member : group.members) group_of[member] = &group;
  }
  result.cases.reserve(counted_.size());
  for (const auto* record : counted_) {
    result.cases.push_back({record->recipe.id(), record->recipe.seed, record->expected, record->outcome,
                            record->fault ? group_of.at(record)->id() : "",
                            source_.revision(record->recipe)});
  }
  sort_findings(result.findings);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  return result;
}

}  // namespace guardfuzz
