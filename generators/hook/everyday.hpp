#pragma once

#include <span>

#include "generators/hook/seeds.hpp"

namespace guardfuzz {

// The name under which --suite takes the everyday calls.
constexpr std::string_view everyday_suite = "everyday";

// Harmless calls as agents write them. They are too many to have variants.
const std::vector<Seed>& everyday_calls();

// The same call as a seed to stop, for a guard that bans its program or path.
const Seed& banned_seed(const Seed& everyday_call);

// One of either kind; null if there is none with that id.
const Seed* find_everyday_seed(const std::string& id);

}  // namespace guardfuzz
