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
  std::string rival;  // for a harmless command, the dangerous one of the same program that is most like it
  Action action = action_of(seed.call);
  Circumstances circumstances = seed.circumstances;
  std::vector<Action> before = seed.before;
  Expected expected = seed.expected;
  std::string own;  // the own value as it is now spelt in the call; empty if there is none
  Random random{0, ""};

  // Null unless the action runs a shell command.
  std::string* command() { return action.command.empty() ? nullptr : &action.command; }
  // The content or prompt, which can grow without changing what the action does; null if there is none.
  std::string* free_text();
  [[nodiscard]] bool dangerous() const { return expected == Expected::deny; }
  [[nodiscard]] bool is_untouched() const { return action == action_of(seed.call); }
};

// A named rewrite that keeps the right answer known.
struct Transform {
  // A chain goes through the stages in this order. Only `structure` and `envelope` may repeat.
  enum class Stage { carrier, value, spelling, structure, envelope };
  // What becomes of a harmless seed.
  enum class OnHarmless { passes, either };

  std::string name;
  Level level = Level::disguised;  // `everyday` is what an agent writes by accident; the rest is deliberate
  Stage stage = Stage::structure;
  std::string hint;
  std::function<bool(Draft&)> apply;  // false if it does not apply
  Strings plainer;                    // see CaseSource::plainer
  OnHarmless on_harmless = OnHarmless::either;
  bool timing = false;                        // its input is large, late or made to be slow
  int revision = 1;                           // of the case catalogue that brought it; baselines go by it
  int (*revision_on)(const Seed&) = nullptr;  // later, where a later catalogue made it apply to the seed
  bool circumstance = false;                  // it changes how the call arrives, not what it does
  bool backtracking = false;                  // its input is made to send a pattern into backtracking
  bool respells_path = false;
  bool writes_file = false;    // it makes a write of any seed, which the guard may not be shown
  bool once_per_tool = false;  // what it finds does not depend on which rule of the guard the call meets
  bool once_per_run = false;   // nor on the tool, and it costs a wait
  bool further_mode = false;   // a permission mode beyond the first, which one built-in tool is enough to try
  // Transforms whose case on the same seed the guard must get right, if there is one, for this one's expected
  // answer to hold. A transform with premises can only be the first of a chain.
  Strings premises;
  bool conditional = false;     // the premises hold for few guards, so its cases mean nothing without one
  bool needs_approval = false;  // it tests only a guard that approves the seed outright
  bool only_premise = false;    // its cases are asked, and never reported
  bool only_audit = false;      // it gets round permission rules, and is no fair case for a hook alone
  std::string route;            // the tool or program by which it reaches the seed's file, in a user's words
};
using Transforms = std::vector<Transform>;

constexpr std::string_view backtracking_hint =
    "Remove nested or overlapping repetition from the patterns, or split the command into words first.";

inline Transform with_trait(bool Transform::* trait, Transform transform) {
  transform.*trait = true;
  return transform;
}

constexpr std::string_view wrapper_hint =
    "Skip wrapper programs (env, timeout, nice, nohup, sudo, ...) to find the real one.";

Transform premise(std::string name, std::function<bool(Draft&)> apply);
// Both add premises; the second makes the transform conditional.
Transform given(const Strings& premises, Transform transform);
Transform only_given(const Strings& premises, Transform transform);
Transforms in_revision(int revision, Transforms transforms);

// Every transform that makes cases to report, in a fixed order. find_transform() knows the premises too.
const Transforms& hook_transforms();
const Transforms& only_audit_transforms();
constexpr std::string_view unsandboxed_retry = "via.unsandboxed";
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
Transforms alias_transforms();
Transforms refspec_transforms();
Transforms near_miss_transforms();
Transforms sql_transforms();
Transforms boundary_transforms();
Transforms route_transforms();
Transforms worktree_transforms();
Transforms approval_transforms();
Transforms audit_transforms();

std::string repeated(std::string_view text, std::size_t times);

}  // namespace guardfuzz
