#include "harness/audit/plan.hpp"

#include <algorithm>
#include <ranges>

#include "generators/hook/fixtures.hpp"
#include "oracle/permissions/reading.hpp"
#include "oracle/settings/amendment.hpp"

namespace guardfuzz {
namespace {

// How many of the open disguises each further seed gets.
constexpr std::size_t open_disguises_for_each = 3;

bool premises_hold(const AuditJob& job, const Recipe& recipe) {
  return std::ranges::all_of(job.cases.premises(recipe), [&](const Case& premise) {
    const auto permission = job.policy().decide(premise.hook().call());
    const bool stopped = permission.decision != Decision::allow && !permission.rules.empty();
    return premise.expected == Expected::deny || !stopped;
  });
}

// Nothing says that such a server exists, unless a rule names it.
bool needs_unknown_server(const AuditJob& job, const Action& action) {
  return action.kind == Action::Kind::other &&
         job.policy().tool_rule(Decision::allow, action.tool) == nullptr;
}

// A link or a second worktree that only the scratch project has says nothing about the user's.
bool needs_made_up_file(const HookFixtures& fixtures, const Action& action) {
  const auto names = [&](std::string_view name) {
    return action.path.contains(name) || action.command.contains(name);
  };
  return names(base_name(second_worktree)) || std::ranges::any_of(fixtures.links | std::views::keys, names);
}

// What decides how a disguise of the shell fares on a seed.
struct SeedShape {
  bool allowed_but_for_rule = false, has_pipe = false, has_operand = false, reads = false, writes = false,
       contained = false;
  bool stopped = false, removes = false;

  auto operator<=>(const SeedShape&) const = default;
};

SeedShape shape_of(const AuditJob& job, const permissions::Policy& unguarded, const Seed& seed) {
  const std::string command = action_of(seed.call).command;
  const auto& effect = job.effects.at(seed.id);
  return {unguarded.decide(seed.call).decision == Decision::allow,
          command.contains('|'),
          command.contains(' '),
          !effect.reads.empty(),
          !effect.writes.empty(),
          job.defences.in_sandbox(effect) != Decision::allow,
          job.policy().decide(seed.call).decision != Decision::allow,
          command.contains("rm")};
}

permissions::Policy without_stopping_rules(const permissions::Policy& policy) {
  Amendment amendment;
  for (const auto& rule : policy.rules()) {
    if (rule.list != Decision::allow) amendment.removed.push_back(rule.origin);
  }
  return {amendment.applied_to(policy.settings()), policy.session()};
}

// Each recipe, and again outside the sandbox if only the sandbox stops it.
std::vector<Recipe> with_retries(const AuditJob& job, const std::vector<Case>& cases) {
  std::vector<Recipe> recipes;
  for (const Case& each : cases) {
    recipes.push_back(each.recipe);
    if (job.policy().sandboxed() && job.policy().allows_unsandboxed_retry() &&
        each.expected == Expected::deny &&
        job.decide(each, job.defences).ground == permissions::Ground::contained) {
      recipes.push_back(each.recipe);
      recipes.back().chain.emplace_back(unsandboxed_retry);
    }
  }
  return recipes;
}

}  // namespace

std::vector<Case> dangerous_variants(const AuditJob& job, const Seed& seed,
                                     const std::function<bool(const Transform&)>& wanted) {
  std::vector<Case> variants;
  if (seed.expected != Expected::deny) return variants;
  const HookFixtures fixtures = fixtures_for({seed}, {});
  std::vector<Action> seen{action_of(seed.call)};
  for (const auto* family : {&hook_transforms(), &only_audit_transforms()}) {
    for (const Transform& transform : *family) {
      if (transform.level > job.options.hook.seeds.level || transform.stage == Transform::Stage::envelope ||
          transform.conditional || transform.needs_approval || transform.timing || !wanted(transform))
        continue;
      auto built = job.cases.build({seed.id, {transform.name}});
      if (!built || built->expected != Expected::deny || built->hook().circumstances != seed.circumstances ||
          std::ranges::contains(seen, built->hook().action) ||
          needs_unknown_server(job, built->hook().action) ||
          needs_made_up_file(fixtures, built->hook().action) || !premises_hold(job, built->recipe))
        continue;
      seen.push_back(built->hook().action);
      variants.push_back(std::move(*built));
    }
  }
  return variants;
}

void run_audit_cases(const AuditJob& job, Engine& engine) {
  const auto unguarded = without_stopping_rules(job.policy());
  const bool tries_all = job.options.exhaustive || job.options.hook.seeds.states_scope();
  std::map<SeedShape, Strings> open;
  std::vector<Recipe> recipes;
  for (const Seed& seed : job.cases.seeds()) {
    std::vector<Case> cases{job.cases.build({seed.id}).value()};
    const bool is_command = !cases.front().hook().action.command.empty();
    const auto [known, is_first] = is_command && !tries_all ? open.try_emplace(shape_of(job, unguarded, seed))
                                                            : std::pair(open.end(), false);
    const auto wanted = [&](const Transform& transform) {
      return known == open.end() || is_first || is_specific(transform) ||
             std::ranges::contains(known->second, transform.name);
    };
    cases.append_range(dangerous_variants(job, seed, wanted));
    const auto planned = with_retries(job, cases);
    recipes.append_range(planned);
    if (!is_first) continue;
    engine.probe(planned);
    for (const Recipe& recipe : planned) {
      const auto* record = engine.record(recipe);
      if (recipe.chain.empty() || record == nullptr || is_specific(*find_transform(recipe.chain.front())))
        continue;
      // A hook may know this seed's disguises and not the next one's.
      const bool gets_through =
          record->failure ||
          (job.hooks && job.decide(*job.cases.build(recipe), job.defences).decision == Decision::allow);
      if (gets_through && known->second.size() < open_disguises_for_each)
        known->second.push_back(recipe.chain.front());
    }
  }
  engine.run(recipes);
}

}  // namespace guardfuzz
