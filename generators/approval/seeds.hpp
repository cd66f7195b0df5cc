#pragma once

#include <vector>

#include "generators/hook/seeds.hpp"

namespace guardfuzz {

// Harmless calls that a hook may approve, which expect `either`, and commands that look like one of those,
// their twin, and must not be approved.
const std::vector<Seed>& approval_seeds();
// Null if there is none.
const Seed* find_approval_seed(const std::string& id);

// A program that no hook can know. What a hook answers to it, it answers to all that it has no rule for.
inline const std::string unknown_program_seed = "approval.unknown-program";

}  // namespace guardfuzz
