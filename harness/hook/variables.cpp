#include "harness/hook/variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "harness/hook/probes.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "targets/hook/hook_target.hpp"

namespace guardfuzz {
namespace {

// These describe this terminal or CI job, and are no choice of the user's about a hook.
bool describes_our_process(const std::string& name) {
  return js_search(R"(^(HOME|\w*PATH|SHELL|LANG|USER|LOGNAME|HOSTNAME|(OLD)?PWD|SHLVL|\w*TERM|TMPDIR|CI)$)"
                   R"(|^(LC|XDG|GITHUB|RUNNER|CI|GITLAB|LD|GIT)_|^CLAUDE_CONFIG_DIR$)",
                   name);
}

Environment hidden_variables_in(const std::string& code, const GuardCommand& guard) {
  Environment variables;
  for (char** entry = ::environ; *entry != nullptr; ++entry) {
    const auto name = split(*entry, '=').front();
    const auto value = environment_value(name.c_str());
    const bool given = guard.environment.contains(name) || guard.sandbox.variables.contains(name) ||
                       hook_environment({}).contains(name);
    if (!given && !value.empty() && js_search(R"(^[A-Z][A-Z0-9_]+$)", name) && !describes_our_process(name) &&
        !is_secret_name(name) && secrets_in(value).empty() && code.contains(name) &&
        js_search(std::format(R"(\b{}\b)", name), code))
      variables[name] = value;
  }
  return variables;
}

}  // namespace

void refuse_telling_variables(const HookSetup& setup, const std::string& code,
                              const std::vector<const Seed*>& probes) {
  const auto variables = hidden_variables_in(code, setup.guard);
  const auto changing_seed = [&](const Environment& added,
                                 const std::vector<const Seed*>& seeds) -> const Seed* {
    auto changed = setup;
    changed.guard.environment.insert_range(added);
    const auto without = HookTarget(setup).open();
    const auto with = HookTarget(changed).open();
    const auto found = std::ranges::find_if(seeds, [&](const Seed* seed) {
      // A hook that answers at random differs by chance, but hardly ever as often as this.
      constexpr int repeats = 6;
      const auto test_case = probe_case(*seed);
      const auto usual = without->run(test_case).outcome;
      return std::ranges::all_of(std::views::iota(0, repeats), [&](int) {
        return with->run(test_case).outcome != usual && without->run(test_case).outcome == usual;
      });
    });
    return found == seeds.end() ? nullptr : *found;
  };
  const auto* seed = variables.empty() ? nullptr : changing_seed(variables, probes);
  if (seed == nullptr) return;
  const auto alone = std::ranges::find_if(
      variables, [&](const auto& variable) { return changing_seed({variable}, {seed}) != nullptr; });
  const auto& name = (alone == variables.end() ? variables.begin() : alone)->first;
  throw Error(
      "the hook answers {0} differently with the variable {1}, which is set here and which isolation hides.\n"
      "Add --env {1} if Claude Code has it too, or --env {1}= if not.",
      seed->id, name);
}

}  // namespace guardfuzz
