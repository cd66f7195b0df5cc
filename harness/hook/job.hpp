#pragma once

#include <vector>

#include "generators/hook_cases.hpp"
#include "harness/discovery/discovery.hpp"
#include "harness/hook/options.hpp"
#include "harness/hook/surroundings.hpp"
#include "targets/hook/setup.hpp"

namespace guardfuzz {

// The options made concrete: the cases, and the hooks ready to run.
struct HookJob {
  // Throws Error if there is no hook to test.
  HookJob(const HookOptions& given, const Arguments& command_line);

  HookJob(const HookJob&) = delete;  // `setup` points into `cases`

  [[nodiscard]] bool from_settings() const { return arguments.guard.empty() && options.source.url.empty(); }

  void replace_seeds(std::vector<Seed> seeds);

  // That of the first handler that is shown the call.
  [[nodiscard]] const Protocol& protocol_for(const HookInput& input) const;

  HookOptions options;
  Arguments arguments;
  HookCases cases;  // the seeds in scope, then the controls
  HookSetup setup;
  // It has given `setup` the user's real configuration, and knows the files that the hooks open.
  Surroundings surroundings;
  std::string title;
  std::vector<Finding> settings_findings;  // files, handlers and rules that are without effect
  Strings notes;
  Discovery discovery;  // empty until learn_rules()
};

// The seeds in scope, then the controls.
HookCases make_hook_cases(const SeedOptions& options, std::uint64_t random_seed);

// Gives the hooks a PATH that has everything but these programs.
void remove_from_path(GuardCommand& guard, const Strings& programs);

}  // namespace guardfuzz
