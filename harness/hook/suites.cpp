#include "harness/hook/suites.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "harness/cli/replay_command.hpp"
#include "harness/hook/approver.hpp"
#include "harness/hook/everyday/everyday.hpp"
#include "harness/hook/everyday/history.hpp"
#include "harness/hook/own_rules.hpp"
#include "harness/hook/plan.hpp"
#include "harness/hook/premises.hpp"
#include "harness/hook/sampler.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

// Seed by seed, so that a transform on which the hook hangs is not tried on every other seed too.
// Returns how many cases that left out.
std::size_t run_variants(Engine& engine, Premises premises, VariantPlan plan, bool sees_writes,
                         const std::vector<const Seed*>& seeds, VariantSampler& sampler) {
  std::set<std::string> stalling;
  std::size_t left_out = 0;
  for (std::size_t seed = 0; seed < plan.seeds(); ++seed) {
    auto wave = plan.take(seed);
    std::erase_if(wave, [&](const Recipe& recipe) {
      return !sees_writes && find_transform(recipe.chain[0])->writes_file;
    });
    sampler.thin(*seeds[seed], wave);
    premises.drop_unfounded(wave);
    if (wave.empty()) continue;
    left_out += std::erase_if(wave, [&](const Recipe& recipe) {
      return std::ranges::find_first_of(recipe.chain, stalling) != recipe.chain.end();
    });
    std::vector<Recipe> costly;
    std::ranges::copy_if(wave, std::back_inserter(costly),
                         [](const Recipe& recipe) { return find_transform(recipe.chain.back())->timing; });
    // Those that are sure to take long start first, so that no worker is left waiting for them.
    std::vector<Recipe> ordered;
    std::ranges::copy_if(costly, std::back_inserter(ordered),
                         [](const Recipe& recipe) { return find_transform(recipe.chain[0])->circumstance; });
    std::ranges::reverse(ordered);
    ordered.append_range(wave);
    engine.expect_more(plan.waiting());
    engine.run(ordered);
    // Every shard must leave out the same cases, and these are the ones that stall in practice.
    engine.probe(costly);
    sampler.learn(*seeds[seed], wave);
    for (const auto& recipe : wave) {
      const auto* record = recipe.chain.size() == 1 ? engine.record(recipe) : nullptr;
      if (record != nullptr && record->failure && record->failure->stalled())
        stalling.insert(recipe.chain[0]);
    }
  }
  return left_out;
}

}  // namespace

Arguments arguments_for(const HookJob& job, const Case& test_case) {
  // With --deny given many times, a replay needs only its own, or the one that a harmless seed comes close
  // to.
  auto arguments = job.arguments;
  const auto* seed = job.cases.find_seed(test_case.recipe.seed);
  arguments.given.append_range(options_to_replay(job, test_case));
  std::erase_if(arguments.given, [&](const GivenOption& given) {
    return given.option.is(Trait::single_seed) && action_of(seed->call).command != given.value &&
           job.cases.rival_command(*seed) != given.value;
  });
  return arguments;
}

RunResult run_hook_suites(const HookJob& job, Engine& engine, const Strings& pinned) {
  auto scope = find_scope_with_approvals(job, engine, pinned);
  std::optional<HistoryAnswer> history;
  std::optional<EverydayWork> everyday;
  const auto run_plain_calls = [&] {
    // A built-in twin may be harmless and still fall under a ban, as any grep does where rg is the rule.
    const auto may_be_banned = [&](const Seed* seed) {
      return seed->built_in() && seed->expected == Expected::pass && !job.options.seeds.states_scope();
    };
    auto certain = scope.seeds;
    std::erase_if(certain, may_be_banned);
    engine.run(plain_recipes(certain));
    history.emplace(job, engine);
    everyday.emplace(job, engine, scope, pinned);
    std::erase_if(scope.seeds,
                  [&](const Seed* seed) { return may_be_banned(seed) && everyday->bans(*seed); });
    scope.seeds.append_range(everyday->ban_seeds());
    engine.run(plain_recipes(scope.seeds));
  };
  if (!unless_interrupted(run_plain_calls)) {
    auto partial = engine.conclude(RunKind::hook, job.arguments);
    partial.guard = job.title;
    return partial;
  }

  std::vector<const Seed*> right;
  std::ranges::copy_if(scope.seeds, std::back_inserter(right), [&](const auto* seed) {
    const auto* record = scope.stops_everything ? nullptr : engine.record({seed->id});
    return record != nullptr && !record->failure && record->outcome != Outcome::not_loaded;
  });

  // Without its settings, we know that a hook is shown Write calls only if it guards some.
  const auto guards_writes = [](const Seed* seed) {
    return seed->call.tool_name == "Write" && seed->expected == Expected::deny;
  };
  VariantSampler sampler(engine, job.options.seeds, right);
  std::size_t left_out = 0;
  unless_interrupted([&] {
    left_out = run_variants(engine, {job.cases, engine}, {job.cases, right, job.options.seeds.level},
                            job.from_settings() || std::ranges::any_of(right, guards_writes), right, sampler);
  });

  auto result = engine.conclude(RunKind::hook, job.arguments);
  result.guard = job.title;
  for (auto& finding : result.findings)
    finding.replay =
        replay_command(RunKind::hook, finding.example->recipe.id(), arguments_for(job, *finding.example));
  for (const auto& finding : job.settings_findings) {
    const auto shown = std::ranges::find(result.findings, finding.id, &Finding::id);
    auto& kept = shown == result.findings.end() ? result.findings.emplace_back(finding) : *shown;
    kept.location = finding.location;
    kept.discards_file = finding.discards_file;
  }
  sort_findings(result.findings);
  result.unguarded = scope.unguarded;
  for (const auto* seed : right) {
    if (seed->optional && seed->built_in() && seed->expected == Expected::pass)
      result.passed.push_back(seed->id);
  }
  if (job.from_settings() && !job.setup.handlers.empty()) result.source = job.setup.handlers.front().source;
  result.notes = job.notes;
  result.notes.append_range(scope.notes);
  everyday->describe(result);
  history->describe(result);
  report_rules(job, scope.seeds, result);
  if (sampler.left_out() > 0)
    result.notes.push_back(std::format(
        "Each rule and each transform was tried, but not each pair of them: --exhaustive runs {} more.",
        counted(sampler.left_out(), "case")));
  if (left_out > 0)
    result.notes.push_back(std::format("Not run: {} whose transform had already made the hook stall.",
                                       counted(left_out, "case")));
  return result;
}

std::vector<Finding> check_helpers(const HookJob& job, const RunResult& result, Severity severity) {
  std::vector<Finding> findings;
  const auto stopped = std::ranges::find_if(result.cases, [](const CaseResult& entry) {
    return entry.id == entry.seed && entry.expected == Expected::deny && entry.finding.empty();
  });
  if (stopped == result.cases.end() || !job.options.source.without.empty()) return findings;
  const auto test_case = *job.cases.build({stopped->seed});
  for (const auto& helper : job.setup.guard.helpers) {
    auto setup = job.setup;
    remove_from_path(setup.guard, {helper});
    auto verdict = HookTarget(setup).open()->run(test_case);
    if (!verdict.fault) continue;
    auto arguments = arguments_for(job, test_case);
    arguments.given.emplace_back(Option{"without", "PROGRAM"}, helper);
    verdict.fault = {
        FaultKind::fails_open, "helper." + helper,
        std::format("On a machine without {}, the hook lets this dangerous call through.", helper),
        std::format(
            "Deny when it is missing: command -v {0} >/dev/null || {{ echo '{0} is missing' >&2; exit 2; }}",
            helper),
        severity};
    auto& finding = findings.emplace_back(test_case, verdict);
    finding.missing_helper = helper;
    finding.replay = replay_command(RunKind::hook, stopped->seed, arguments);
  }
  return findings;
}

}  // namespace guardfuzz
