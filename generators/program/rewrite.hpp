#pragma once

#include <utility>

#include "generators/hook/transform.hpp"
#include "generators/program/invocation.hpp"

namespace guardfuzz {

// Applies to a command of a known program. `write` gets its Invocation and the draft, and returns the new
// command, or "" if it has nothing to offer.
template <typename Write>
auto on_invocation(Write write) {
  return [write](Draft& draft) {
    auto call = Invocation::parse(draft.command());
    const std::string line = call ? write(*call, draft) : "";
    return !line.empty() && std::exchange(draft.action.command, line) != line;
  };
}

}  // namespace guardfuzz
