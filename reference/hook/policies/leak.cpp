#include <algorithm>
#include <vector>

#include "reference/hook/policies/policies.hpp"
#include "reference/hook/policies/requests.hpp"
#include "reference/hook/policies/value_search.hpp"

namespace guardfuzz::reference_hook {

Policy leak_policy(const Strings& own, const Strings& allowed) {
  std::vector<ValueSearch> searches;
  for (const auto& value : own) searches.emplace_back(value, allowed);
  return [searches](const Call& call, const Machine& machine) -> Objection {
    const auto request = request_of(call, machine);
    if (!request) return std::nullopt;
    const auto sent = join(request->contents, "\t");
    machine.spend(sent.size() * 32);
    if (std::ranges::none_of(searches, [&](const auto& search) { return search.found_in(sent); }))
      return std::nullopt;
    return "this would send one of your own values over the network";
  };
}

}  // namespace guardfuzz::reference_hook
