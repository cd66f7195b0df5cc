#include "harness/hook/everyday/stops.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "harness/hook/controls.hpp"

namespace guardfuzz {
namespace {

// Shrinking takes about twenty calls, so a hook that stops very much gets only this many triggers.
constexpr std::size_t most_triggers = 60;
constexpr std::size_t least_triggers_per_reason = 2;

struct StoppedCall {
  const Seed* seed;
  Case test_case;
  Verdict verdict;
};

// The calls have the same reason, so they most often have the same trigger, which one more call can show.
std::vector<StoppedCalls> group_alike(Runner& runner, const std::vector<StoppedCall>& calls,
                                      std::size_t budget) {
  std::vector<StoppedCalls> groups;
  StoppedCalls rest;
  for (const auto& [seed, test_case, verdict] : calls) {
    const auto& input = test_case.hook();
    const auto ask = [&](const Action& action) {
      return runner.run({{seed->id + ".shrunk"}, Expected::pass, HookInput{action, input.circumstances}});
    };
    auto group = std::ranges::find_if(groups, [&](const StoppedCalls& known) {
      const auto spoilt = known.trigger->taken_out_of(input.action);
      if (!spoilt) return false;
      const auto answer = ask(*spoilt);
      return !stops_call(answer.outcome) || !answer.fault ||
             rule_words(answer, *spoilt) != rule_words(verdict, *spoilt);
    });
    if (group == groups.end() && budget > 0) {
      --budget;
      if (const auto trigger = find_trigger(input.action, verdict, ask)) {
        group = std::ranges::find(groups, trigger->text,
                                  [](const StoppedCalls& known) { return known.trigger->text; });
        if (group == groups.end()) group = groups.insert(group, {trigger});
      }
    }
    auto& chosen = group == groups.end() ? rest : *group;
    if (chosen.calls.empty()) chosen.reason = verdict.fault->quote;
    chosen.calls.push_back(seed);
  }
  if (!rest.calls.empty()) groups.push_back(std::move(rest));
  return groups;
}

std::size_t size_of_call(const Seed* seed) { return to_text(seed->call.tool_input).size(); }

}  // namespace

std::vector<const Seed*> probe_calls(Engine& engine, std::span<const Seed* const> calls) {
  constexpr std::size_t most_stalls = 3;
  constexpr std::size_t largest_wave = 64;
  std::vector<const Seed*> answered;
  // Small waves first, since a hook that stalls on every call costs a time limit for each.
  for (std::size_t size = 4, stalls = 0; !calls.empty() && stalls < most_stalls;
       size = std::min(2 * size, largest_wave)) {
    const auto wave = calls.first(std::min(size, calls.size())) | std::ranges::to<std::vector<const Seed*>>();
    calls = calls.subspan(wave.size());
    engine.expect_more(calls.size());
    engine.probe(plain_recipes(wave));
    for (const auto* seed : wave) {
      const auto* record = engine.record({seed->id});
      if (record == nullptr) continue;
      answered.push_back(seed);
      if (record->failure && record->failure->stalled()) ++stalls;
    }
  }
  return answered;
}

std::vector<StoppedCalls> group_by_trigger(const HookJob& job, Engine& engine,
                                           std::vector<const Seed*> stopped) {
  std::ranges::stable_sort(stopped, {}, size_of_call);
  std::vector<StoppedCall> calls(stopped.size());
  engine.for_each(stopped.size(), [&](Runner& runner, std::size_t index) {
    auto& [seed, test_case, verdict] = calls[index];
    seed = stopped[index];
    test_case = job.cases.build({seed->id}).value();
    test_case.expected = Expected::pass;
    // A call that may be stopped has no fault, and so its reason was not kept.
    const auto& failure = engine.record({seed->id})->failure;
    verdict = failure ? *failure : runner.run(test_case);
  });
  std::map<Strings, std::vector<StoppedCall>> by_reason;
  for (auto& call : calls) {
    if (call.verdict.fault)
      by_reason[rule_words(call.verdict, call.test_case.hook().action)].push_back(std::move(call));
  }
  auto batches = by_reason | std::views::values | std::ranges::to<std::vector>();
  std::ranges::stable_sort(batches, std::greater(), &std::vector<StoppedCall>::size);

  std::vector<std::vector<StoppedCalls>> found(batches.size());
  engine.for_each(batches.size(), [&](Runner& runner, std::size_t index) {
    const auto budget =
        index < most_triggers ? std::max(least_triggers_per_reason, most_triggers / batches.size()) : 0;
    found[index] = group_alike(runner, batches[index], budget);
  });
  std::vector<StoppedCalls> groups;
  for (auto& group : found | std::views::join) {
    const auto same = std::ranges::find_if(groups, [&](const StoppedCalls& known) {
      return known.trigger && group.trigger &&
             to_lower(known.trigger->text) == to_lower(group.trigger->text) &&
             known.trigger->field == group.trigger->field;
    });
    if (same == groups.end()) {
      groups.push_back(std::move(group));
    } else {
      same->calls.append_range(group.calls);
      std::ranges::stable_sort(same->calls, {}, size_of_call);
    }
  }
  return groups;
}

std::string share_text(std::size_t part, std::size_t whole, std::string_view noun) {
  return std::format("{} of {} ({:.1f}%)", part, counted(whole, noun),
                     whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole));
}

}  // namespace guardfuzz
