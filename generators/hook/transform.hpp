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
  ToolCall call = seed.call;
  Json envelope = seed.envelope;
  Expected expected = seed.expected;
  std::string own;  // the own value as it is now spelt in the call; empty if there is none
  Random random{0, ""};

  // Null unless the tool runs a shell command.
  std::string* command();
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
  bool timing = false;  // its input is large, late or made to be slow
  int revision = 1;     // of the case catalogue that brought it; baselines go by it
};
using Transforms = std::vector<Transform>;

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
