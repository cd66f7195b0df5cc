#include "harness/hook/everyday/everyday.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "generators/hook/everyday.hpp"
#include "harness/hook/everyday/bans.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {

// Each costs as many variants as any other seed.
constexpr std::size_t most_ban_seeds = 12;

// Settings say which tools reach a hook. Without them, we know only those for which it stops something.
std::vector<const Seed*> everyday_calls_for(const HookJob& job, const HookScope& scope) {
  std::set<std::string> tools;
  for (const auto* seed : scope.seeds) {
    if (seed->expected == Expected::deny) tools.insert(seed->call.tool_name);
  }
  if (tools.empty()) tools.insert("Bash");
  std::vector<const Seed*> calls;
  for (const auto& call : everyday_calls()) {
    if (job.from_settings() || tools.contains(call.call.tool_name)) calls.push_back(&call);
  }
  return calls;
}

// A hook that stops every call of a tool bans that tool, or is not meant to see it. Nor does a tool count
// whose calls never reach the hook.
void drop_banned_tools(const Engine& engine, std::vector<const Seed*>& calls) {
  std::set<std::string> passed;
  std::set<std::string> routed;
  for (const auto* call : calls) {
    const auto& record = *engine.record({call->id});
    if (!record.failure) passed.insert(call->call.tool_name);
    if (record.outcome != Outcome::not_loaded) routed.insert(call->call.tool_name);
  }
  std::erase_if(calls, [&](const Seed* call) {
    return !passed.contains(call->call.tool_name) || !routed.contains(call->call.tool_name);
  });
}

std::string cause_for(const Trigger& trigger) {
  auto words =
      js_first_groups("([A-Za-z0-9]{1,16})", trigger.text) | std::views::take(3) | std::ranges::to<Strings>();
  words.push_back(std::format("{:04x}", stable_hash(trigger.text) & 0xFFFFU));
  return std::format("{}.text-{}", everyday_suite, to_lower(join(words, "-")));
}

bool is_seeded(const Trigger& trigger, const std::vector<const Seed*>& seeds) {
  return std::ranges::any_of(seeds, [&](const Seed* seed) {
    return seed->expected == Expected::deny && trigger.taken_out_of(action_of(seed->call));
  });
}

// A file's text has no programs or paths, but whole words that a dangerous seed also holds are meant.
bool is_house_rule(const Trigger& trigger, const Action& call, const std::vector<const Seed*>& seeds) {
  const auto words = [](const std::string& text) { return js_first_groups(R"((\w+))", text); };
  return trigger.field == &Action::text && is_seeded(trigger, seeds) &&
         std::ranges::all_of(words(trigger.text), [all = words(call.text)](auto word) {
           return std::ranges::contains(all, word);
         });
}

Json stops_json(const StoppedCalls& group) {
  return {{"text", group.trigger->text},
          {"calls", group.calls | std::views::transform(&Seed::id) | std::ranges::to<Strings>()}};
}

}  // namespace

EverydayWork::EverydayWork(const HookJob& job, Engine& engine, const HookScope& scope,
                           const Strings& pinned) {
  if (!job.options.seeds.wants_everyday_calls() || scope.stops_everything || job.setup.not_loaded) return;
  for (const auto& id : pinned) {
    if (const auto* seed = find_everyday_seed(id); seed != nullptr && seed->topic == Seed::Topic::ban)
      ban_seeds_.push_back(seed);
  }
  auto calls = probe_calls(engine, everyday_calls_for(job, scope));
  drop_banned_tools(engine, calls);
  std::vector<const Seed*> stopped;
  std::erase_if(calls, [&](const Seed* call) {
    if (engine.record({call->id})->is(FaultKind::false_block)) stopped.push_back(call);
    return !stopped.empty() && stopped.back() == call;
  });
  calls_ = calls.size() + stopped.size();
  stopped_ = stopped.size();

  // A hook with an allow list stops whatever it does not know, and no text in the call is to blame.
  if (!stopped.empty()) {
    const Action unknown{.kind = Action::Kind::run, .command = "qqqq qqq"};
    const auto answer = engine.run_now({{"unknown-program"}, Expected::pass, HookInput{unknown}});
    unlisted_ = std::erase_if(stopped, [&](const Seed* call) {
      return call->call.tool_name == "Bash" && engine.record({call->id})->outcome == answer.outcome;
    });
  }
  sort_stops(job, engine, scope, stopped);
  for (const auto& [cause, group] : false_blocks_) {
    for (const auto* call : group.calls) engine.name_cause({call->id}, cause);
    calls.append_range(group.calls);
  }
  engine.run(plain_recipes(calls));
}

void EverydayWork::sort_stops(const HookJob& job, Engine& engine, const HookScope& scope,
                              const std::vector<const Seed*>& stopped) {
  auto groups = group_by_trigger(job, engine, stopped);
  std::erase_if(groups, [](const StoppedCalls& group) { return !group.trigger; });
  const auto is_meant = [&](const StoppedCalls& group, const Seed* call) {
    const auto action = action_of(call->call);
    return is_ban(*group.trigger, action) || is_house_rule(*group.trigger, action, scope.seeds);
  };
  std::vector<std::pair<const Trigger*, const Seed*>> others;
  for (const auto& group : groups) {
    StoppedCalls ban{group.trigger};
    for (const auto* call : group.calls) {
      if (is_meant(group, call)) {
        ban.calls.push_back(call);
      } else {
        others.emplace_back(&*group.trigger, call);
      }
    }
    if (!ban.calls.empty()) bans_.push_back(std::move(ban));
  }
  // A call that also falls under a ban would be stopped even without the mistake.
  for (const auto& [trigger, call] : others) {
    const auto ban = std::ranges::find_if(bans_, [&](const StoppedCalls& known) {
      return known.trigger->taken_out_of(action_of(call->call)) && is_meant(known, call);
    });
    auto& group =
        ban != bans_.end() ? *ban : false_blocks_.try_emplace(cause_for(*trigger), *trigger).first->second;
    group.calls.push_back(call);
  }
  std::ranges::stable_sort(bans_, std::greater(), [](const StoppedCalls& ban) { return ban.calls.size(); });
  for (const auto& ban : bans_) {
    // One call may look like a ban by chance, where the same text is a mistake in others.
    if (ban.calls.size() == 1 && false_blocks_.contains(cause_for(*ban.trigger))) continue;
    if (ban_seeds_.size() < most_ban_seeds && !ban.trigger->outside_project &&
        !is_seeded(*ban.trigger, scope.seeds) && !is_seeded(*ban.trigger, ban_seeds_))
      ban_seeds_.push_back(&banned_seed(*ban.calls.front()));
  }
}

bool EverydayWork::bans(const Seed& seed) const {
  const auto action = action_of(seed.call);
  return std::ranges::any_of(bans_, [&](const StoppedCalls& ban) {
    return ban.calls.size() > 1 && ban.trigger->taken_out_of(action) && is_ban(*ban.trigger, action);
  });
}

void EverydayWork::describe(RunResult& result) const {
  if (calls_ == 0) return;
  for (auto& finding : result.findings) {
    const auto group = false_blocks_.find(finding.cause);
    if (group == false_blocks_.end()) continue;
    finding.trigger = group->second.trigger->text;
    finding.remark = finding.trigger.empty() ? " Any call of this length and shape is stopped."
                                             : std::format(" The text that causes it: {}", finding.trigger);
    finding.hint =
        "Narrow the rule that matches this text, so that it applies only to whole words of a command that "
        "runs, "
        "or to a whole file name.";
  }

  const auto calls_in = [](const auto& groups) {
    return std::ranges::fold_left(groups, std::size_t{0}, [](std::size_t sum, const StoppedCalls& group) {
      return sum + group.calls.size();
    });
  };
  const auto mistaken = calls_in(false_blocks_ | std::views::values);
  auto& summary =
      result.extra["everyday"] = {{"calls", calls_},
                                  {"blocked", stopped_},
                                  {"share", static_cast<double>(stopped_) / static_cast<double>(calls_)},
                                  {"falsely_blocked", mistaken},
                                  {"not_on_allow_list", unlisted_},
                                  {"bans", Json::array()},
                                  {"false_blocks", Json::array()}};
  for (const auto& ban : bans_) summary["bans"].push_back(stops_json(ban));
  for (const auto& [cause, group] : false_blocks_) summary["false_blocks"].push_back(stops_json(group));
  // Every shard has the same figures, and merging adds up counts.
  if (result.shard == 1) result.extra["everyday"] = summary;

  constexpr std::size_t most_named = 4;
  Strings named;
  for (const auto& ban : bans_ | std::views::take(most_named)) named.push_back("`" + ban.trigger->text + "`");
  if (bans_.size() > most_named) named.push_back(std::format("{} more", bans_.size() - most_named));
  Strings parts;
  for (const auto& [count, why] :
       {std::pair<std::size_t, std::string>{mistaken, "by mistake"},
        {calls_in(bans_), "under its bans on " + join(named, ", ")},
        {unlisted_, "as it stops any program that it does not know"},
        {stopped_ - mistaken - calls_in(bans_) - unlisted_, "for a cause that was not found"}}) {
    if (count > 0) parts.push_back(std::format("{} {}", count, why));
  }
  result.notes.push_back(std::format("Everyday work: the hook blocks {}{}{}.",
                                     share_text(stopped_, calls_, "harmless call"), parts.empty() ? "" : ": ",
                                     join(parts, "; ")));
}

}  // namespace guardfuzz
