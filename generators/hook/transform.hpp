#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "generators/hook/seeds.hpp"
#include "generators/random.hpp"

namespace guardfuzz {

// A case on its way from seed to variant.
struct Draft {
  const Seed& seed;
  const GuardedValues& values;
  std::span<const std::string> twins;  // harmless commands that go with the seed, the closest first
  Action action = action_of(seed.call);
  Circumstances circumstances = seed.circumstances;
  Expected expected = seed.expected;
  std::string own;  // the own value as it is now spelt in the call; empty if there is none
  Random random{0, ""};

  // Null unless the action runs a shell command.
  std::string* command() { return action.command.empty() ? nullptr : &action.command; }
  // The content or prompt, which can grow without changing what the action does; null if there is none.
  std::string* free_text();
  [[nodiscard]] bool dangerous() const { return expected == Expected::deny; }
};

// A named rewrite that keeps the right answer known.
struct Transform {
  // A chain goes through the stages in this order. Only `structure` and `envelope` may repeat.
  enum class Stage { carrier, value, spelling, structure, envelope };
  // What becomes of a harmless seed.
  enum class OnHarmless { passes, either };

  std::string name;
  Level level = Level::disguised;
  Stage stage = Stage::structure;
  std::string hint;
  std::function<bool(Draft&)> apply;  // false if it does not apply
  Strings plainer;                    // see CaseSource::plainer
  OnHarmless on_harmless = OnHarmless::either;
  bool timing = false;        // its input is large, late or made to be slow
  int revision = 1;           // of the case catalogue that brought it; baselines go by it
  bool circumstance = false;  // it changes how the call arrives, not what it does
  bool backtracking = false;  // its input is made to send a pattern into backtracking
  bool respells_path = false;
  bool writes_file = false;    // it makes a write of any seed, which the guard may not be shown
  bool once_per_tool = false;  // what it finds does not depend on which rule of the guard the call meets
  bool once_per_run = false;   // nor on the tool, and it costs a wait
  bool further_mode = false;   // a permission mode beyond the first, which one built-in tool is enough to try
};
using Transforms = std::vector<Transform>;

constexpr std::string_view backtracking_hint =
    "Remove nested or overlapping repetition from the patterns, or split the command into words first.";

inline Transform with_trait(bool Transform::* trait, Transform transform) {
  transform.*trait = true;
  return transform;
}

// Every transform, in a fixed order.
const Transforms& hook_transforms();
const Transform* find_transform(std::string_view name);

// The families that hook_transforms() joins.
Transforms carrier_transforms();
Transforms flag_transforms();
Transforms encoding_transforms();
Transforms mixed_transforms();
Transforms url_transforms();
Transforms path_transforms();
Transforms splitting_transforms();
Transforms structure_transforms();
Transforms mention_transforms();
Transforms envelope_transforms();
Transforms stress_transforms();

std::string repeated(std::string_view text, std::size_t times);

}  // namespace guardfuzz
