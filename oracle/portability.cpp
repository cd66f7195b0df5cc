#include "oracle/portability.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <tuple>

#include "oracle/hook/intent.hpp"

namespace guardfuzz {
namespace {

// "A", "A and B", "A, B and C".
std::string listed_with_and(Strings names) {
  const auto last = names.back();
  names.pop_back();
  return names.empty() ? last : join(names, ", ") + " and " + last;
}

bool runs_before_calls(const Protocol* protocol) { return !protocol->traits.answers_prompts; }

}  // namespace

void make_portable(IgnoredDeny& ignored, const Handler& handler, const std::vector<const Agent*>& agents) {
  if (agents.size() < 2 ||
      !stops_call(handler.protocol->decode(handler, {.code = 2, .err = "why"}, {}, {}).outcome))
    return;
  const auto titles = agents | std::views::transform(&Agent::title) | std::ranges::to<Strings>();
  ignored.fix =
      std::format("The project is set up for {}. To be obeyed by all, {}. For {} alone: {}",
                  listed_with_and(titles), portable_deny, handler.protocol->traits.client, ignored.fix);
}

std::vector<const Protocol*> counterparts_of(const Protocol& protocol) {
  std::vector<const Protocol*> others;
  for (const auto* agent : all_agents()) {
    if (agent != &agent_of(protocol) && runs_before_calls(&protocol))
      others.append_range(agent->protocols | std::views::filter(runs_before_calls));
  }
  return others;
}

std::string names_of_counterparts(const std::vector<const Protocol*>& protocols) {
  const auto is_named = [&](const Protocol* protocol) { return std::ranges::contains(protocols, protocol); };
  Strings names;
  for (const auto* protocol : protocols) {
    const auto& [client, event] = std::tie(protocol->traits.client, protocol->traits.event);
    const bool whole =
        std::ranges::all_of(agent_of(*protocol).protocols | std::views::filter(runs_before_calls), is_named);
    const auto name = whole ? std::string(client) : std::format("{} ({} hooks)", client, event);
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  return listed_with_and(names);
}

}  // namespace guardfuzz
