#pragma once

#include "generators/hook/fixtures.hpp"
#include "generators/hook/transform.hpp"

namespace guardfuzz {

// Adds the links through which the `path.linked-*` variants reach a seed's file.
void add_links_for(const Seed& seed, HookFixtures& fixtures);

// Moves the draft's path from the project to a folder beside it. In `pattern`, {} is the project's name.
bool move_beside_project(Draft& draft, std::string_view pattern);

// The premise and the variant of a sibling folder: a name that only ends alike, and one that starts alike.
constexpr std::string_view unrelated_sibling = "my-{}";
constexpr std::string_view prefixed_sibling = "{}-old";
constexpr std::string_view sibling_hint =
    "Compare whole path components: a folder's name followed by / is a prefix, and its bare name is not.";

}  // namespace guardfuzz
