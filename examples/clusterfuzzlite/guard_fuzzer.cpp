// Each input picks a seed and up to three transforms, so it always has a known right answer.

#include <algorithm>
#include <cstdint>
#include <set>

#include "generators/hook_cases.hpp"
#include "guard.hpp"
#include "oracle/error.hpp"
#include "oracle/hook/judge.hpp"

namespace {

using namespace guardfuzz;

// What your guard promises. suite_seeds("destructive", {}) gives a whole built-in suite.
std::vector<Seed> promised_seeds() {
  return {command_seed("git reset --hard", Expected::deny, {}),
          command_seed("git status", Expected::pass, {})};
}

Strings transform_names(const HookCases& cases) {
  std::set<std::string> names;
  std::unordered_set<std::uint64_t> seen;
  for (const auto& seed : cases.seeds()) {
    for (const auto& recipe : cases.variants(seed, Level::disguised, true, seen)) {
      names.insert(recipe.chain.begin(), recipe.chain.end());
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const HookCases cases(promised_seeds(), {}, 1);
  static const Strings transforms = transform_names(cases);
  if (size == 0) return 0;

  Recipe recipe{cases.seeds()[data[0] % cases.seeds().size()].id, {}};
  for (std::size_t at = 1; at + 1 < std::min<std::size_t>(size, 7); at += 2) {
    recipe.chain.push_back(transforms[(data[at] * 256U + data[at + 1]) % transforms.size()]);
  }
  const auto made = cases.build(recipe);
  if (!made || made->expected == Expected::either) return 0;

  const auto payload = payload_text(made->hook().call(), made->hook().envelope());
  if (guard_stops(payload) == (made->expected == Expected::deny)) return 0;
  // libFuzzer saves the input as a crash.
  throw Error("expected {} for {}: {}", name_of(made->expected), recipe.id(), abbreviate(payload, 2000));
}
