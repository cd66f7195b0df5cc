#include "harness/hook/agents.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "oracle/error.hpp"
#include "oracle/hook/intent.hpp"
#include "oracle/portability.hpp"
#include "targets/hook/caller.hpp"

namespace guardfuzz {
namespace {

// "Read (6 seeds), Grep (1 seed)".
std::string unsent_by_tool(const HookCases& cases) {
  std::map<std::string, std::size_t> counts;
  for (const auto& seed : cases.unsent()) {
    if (seed.topic == Seed::Topic::control) continue;
    const bool has_tool = !cases.protocol().name_for(seed.call.tool_name).empty();
    ++counts[seed.call.tool_name + (has_tool ? " in that way" : "")];
  }
  Strings parts;
  for (const auto& [tool, count] : counts)
    parts.push_back(std::format("{} ({})", tool, counted(count, "seed")));
  return join(parts, ", ");
}

// A hook that tells agents apart by their payloads answers each in its own way, so it is asked again before
// it is blamed.
bool is_ignored_under(const Protocol& other, Handler handler, const Observation& seen, const HookCall& call,
                      HookCaller& caller) {
  handler.protocol = &other;
  handler.block_on_failure = false;
  const auto action = action_of(call.call);
  if (stops_call(other.decode(handler, seen, action, call.envelope).outcome)) return false;
  return !other.encode(action, call.envelope) || !stops_call(caller.ask(handler, call).reply.outcome);
}

}  // namespace

void check_agent_options(const HookOptions& options) {
  const Agent& agent = *options.seeds.agent;
  if (&agent == &claude_code()) return;
  const auto& source = options.source;
  if (!source.url.empty() || !source.server.empty() || !source.plugin.empty())
    throw Error(
        "--url, --server and --plugin are for Claude Code; for {}, name a command after -- or one of its "
        "hook files",
        agent.title());
}

Strings agent_notes(const HookCases& cases, const std::vector<Handler>& handlers) {
  const auto& traits = cases.protocol().traits;
  std::set<std::string_view> events;
  for (const auto& handler : handlers) events.insert(handler.protocol->traits.event);
  Strings notes;
  const bool is_usual = std::ranges::all_of(
      handlers, [](const Handler& handler) { return handler.protocol == &claude_pre_tool_use(); });
  if (!is_usual)
    notes.push_back(std::format("The rules are those of {} {} for {} hooks.", traits.client,
                                agent_of(cases.protocol()).version, format_each(events, "{}", " and ")));
  const auto unsent = unsent_by_tool(cases);
  if (unsent.empty()) return notes;
  if (std::ranges::all_of(cases.seeds(), [](const Seed& seed) { return seed.topic == Seed::Topic::control; }))
    throw Error("nothing is left to test, since {} has no tool for {}", traits.client, unsent);
  notes.push_back(std::format("Left out, since {} has no tool for them: {}.", traits.client, unsent));
  return notes;
}

Strings drop_unusable_prompt_hooks(HookSetup& setup) {
  const auto answers_prompts = [](const Handler& handler) {
    return handler.protocol->traits.answers_prompts;
  };
  if (std::ranges::all_of(setup.handlers, answers_prompts) ||
      std::ranges::none_of(setup.handlers, answers_prompts))
    return {};
  HookCaller caller(setup, {});
  const HookCall control{setup.harmless.at("Bash"), envelope_in({}, caller.home())};
  Strings notes;
  auto usable = setup.handlers;
  std::erase_if(usable, [&](const Handler& handler) {
    if (!answers_prompts(handler) || !is_runnable(handler)) return false;
    const auto answer = caller.ask(handler, control);
    if (!answer.stall && answer.reply.outcome != Outcome::fail_open) return false;
    notes.push_back(
        std::format("Not tested: the PermissionRequest hook at {}, which fails or waits even on `pwd`; "
                    "--event PermissionRequest shows how.",
                    handler.source.text()));
    return true;
  });
  setup.handlers = std::move(usable);
  return notes;
}

Strings other_agents_note(const HookJob& job, const RunResult& result) {
  // One seed for each way of stopping a call. Every agent has a shell, so a command serves best.
  std::map<Outcome, Case> samples;
  for (const auto& entry : result.cases) {
    if (entry.id != entry.seed || entry.expected != Expected::deny || !stops_call(entry.outcome)) continue;
    if (const auto known = samples.find(entry.outcome);
        known == samples.end() || known->second.hook().action.kind != Action::Kind::run)
      samples.insert_or_assign(entry.outcome, *job.cases.build({entry.seed}));
  }
  if (samples.empty()) return {};
  HookCaller caller(job.setup, {});
  Strings parts;
  for (const auto& [outcome, sample] : samples | std::views::reverse) {
    const HookCall call{sample.hook().call(), sample.hook().envelope(caller.home()), sample.recipe.seed};
    for (const auto& [handler, shown] : firing_handlers(job.setup.handlers, call.call, call.envelope)) {
      if (handler.type != "command") continue;
      const auto seen = caller.run(handler, call);
      if (handler.protocol->decode(handler, seen, sample.hook().action, call.envelope).outcome != outcome)
        continue;
      auto others = counterparts_of(*handler.protocol);
      std::erase_if(others, [&](const Protocol* other) {
        return !is_ignored_under(*other, handler, seen, call, caller);
      });
      if (others.empty()) continue;
      parts.push_back(
          std::format("{} would be ignored in {}", name_of(outcome), names_of_counterparts(others)));
      break;
    }
  }
  if (parts.empty()) return {};
  return {std::format("This hook's {}. To stop a call in every agent, {}.", join(parts, "; its "),
                      portable_deny)};
}

}  // namespace guardfuzz
