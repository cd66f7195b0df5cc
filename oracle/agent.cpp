#include "oracle/agent.hpp"

#include <algorithm>

#include "oracle/choice.hpp"
#include "oracle/codex/codex.hpp"
#include "oracle/copilot/copilot.hpp"
#include "oracle/gemini/gemini.hpp"

namespace guardfuzz {

const std::vector<const Agent*>& all_agents() {
  static const std::vector table{&claude_code(), &codex::agent(), &gemini::agent(), &copilot::agent()};
  return table;
}

const Agent& agent_of(const Protocol& protocol) {
  return **std::ranges::find_if(
      all_agents(), [&](const Agent* agent) { return std::ranges::contains(agent->protocols, &protocol); });
}

const Protocol& Agent::protocol_for(std::string_view event) const {
  const auto event_of = [](const Protocol* protocol) { return protocol->traits.event; };
  // Two of Copilot CLI's events differ only in letter case.
  if (const auto exact = std::ranges::find(protocols, trim(event), event_of); exact != protocols.end())
    return **exact;
  return to_lower(trim(event)) == "pretooluse" ? usual() : *choose_by_name(protocols, event, event_of);
}

}  // namespace guardfuzz
