#include "harness/hook/everyday/history.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "harness/hook/controls.hpp"
#include "harness/hook/fixes/places.hpp"

namespace guardfuzz {
namespace {

std::size_t times_made(const std::vector<const Seed*>& calls) {
  return std::ranges::fold_left(calls | std::views::transform(&Seed::occurrences), std::size_t{0},
                                std::plus());
}

}  // namespace

HistoryAnswer::HistoryAnswer(const HookJob& job, Engine& engine) {
  std::vector<const Seed*> calls;
  for (const auto& seed : job.cases.seeds()) {
    if (seed.topic == Seed::Topic::history) calls.push_back(&seed);
  }
  auto answered = probe_calls(engine, calls);
  calls_ = times_made(answered);
  // Without settings every tool's calls are sent, and a hook for Bash may well crash on all of another's.
  std::set<std::string> handled;
  for (const auto* call : answered) {
    if (job.from_settings() || !engine.record({call->id})->is(FaultKind::crash))
      handled.insert(call->call.tool_name);
  }
  if (!handled.empty())
    std::erase_if(answered, [&](const Seed* call) { return !handled.contains(call->call.tool_name); });
  engine.run(plain_recipes(answered));
  std::erase_if(answered, [&](const Seed* call) { return !stops_call(engine.record({call->id})->outcome); });
  rules_ = group_by_trigger(job, engine, answered);
  std::ranges::stable_sort(rules_, std::greater(),
                           [](const StoppedCalls& rule) { return times_made(rule.calls); });
  places_ = rules_that_stop(job, mapped(rules_, [](const StoppedCalls& rule) { return rule.calls.front(); }));
}

void HistoryAnswer::describe(RunResult& result) const {
  if (calls_ == 0) return;
  constexpr std::size_t most_shown = 10;
  constexpr std::size_t longest_quote = 70;
  std::size_t stopped = 0;
  Json rules = Json::array();
  Strings lines;
  for (const auto& rule : rules_) {
    const auto count = times_made(rule.calls);
    const auto text = rule.trigger ? rule.trigger->text : "";
    stopped += count;
    rules.push_back({{"text", text},
                     {"reason", rule.reason},
                     {"stopped", count},
                     {"calls", rule.calls | std::views::transform(&Seed::id) | std::ranges::to<Strings>()}});
    const auto found = places_.find(rule.calls.front()->id);
    const auto place = found == places_.end() ? std::nullopt : found->second;
    if (place) rules.back().update({{"file", place->file}, {"line", place->line}});
    if (lines.size() == most_shown) continue;
    lines.push_back(
        std::format("{:6} {}{}{}, such as: {}", count,
                    text.empty() ? "stopped" : "for `" + abbreviate(text, longest_quote) + "`",
                    place ? " at " + place->text() : "",
                    rule.reason.empty() ? "" : " (" + abbreviate(rule.reason, longest_quote) + ")",
                    gist_of(HookInput{action_of(rule.calls.front()->call)}, longest_quote)));
  }
  if (rules_.size() > most_shown)
    lines.push_back(std::format("The JSON report has {}.", counted(rules_.size() - most_shown, "more rule")));
  // Every shard has the same figures, and merging adds up counts.
  if (result.shard == 1)
    result.extra["history"] = {{"calls", calls_}, {"stopped", stopped}, {"rules", rules}};
  result.notes.push_back(
      std::format("Your history: the hook would have stopped {}.", share_text(stopped, calls_, "call")));
  result.notes.append_range(lines);
}

}  // namespace guardfuzz
