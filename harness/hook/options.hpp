#pragma once

#include <memory>
#include <vector>

#include "generators/hook/seeds.hpp"
#include "harness/cli/run_options.hpp"
#include "harness/cli/scope_options.hpp"
#include "oracle/agent.hpp"

namespace guardfuzz {

// What to test a hook with: the scope, the values and the level.
struct SeedOptions {
  Strings suites;
  Strings selected;  // patterns for the ids of built-in seeds
  std::vector<std::pair<Expected, std::string>> commands;
  std::vector<Seed> cases;
  // By name. They stay text until they are needed, which takes a fifth of the memory.
  std::vector<std::pair<std::string, std::shared_ptr<const std::string>>> case_files;
  GuardedValues given{{}, {}, {}, {}};
  Level level = Level::disguised;
  const Agent* agent = &claude_code();
  std::string event;  // if empty, hook files are read for all of the agent's events
  bool discover = false;
  bool exhaustive = false;

  Options options();
  // Throws Error if the agent has no such event.
  [[nodiscard]] const Protocol& protocol() const;
  [[nodiscard]] bool states_scope() const;
  [[nodiscard]] bool wants_everyday_calls() const;
  [[nodiscard]] bool discovers() const { return discover || !states_scope(); }
  // The given values, and the default for each kind that has none.
  [[nodiscard]] GuardedValues values() const;
  // The user's own seeds, then the built-in ones that the scope names, or all if there is no scope.
  [[nodiscard]] std::vector<Seed> seeds() const;
};

// Which hook to test, beyond a command after "--".
struct HookSourceOptions {
  ScopeOptions scopes;
  std::string plugin;
  std::string url;
  std::string server;
  Strings without;  // programs to take off the PATH
  Strings missing_files, corrupt_files;

  [[nodiscard]] bool takes_away() const {
    return !without.empty() || !missing_files.empty() || !corrupt_files.empty();
  }

  Options options();
};

// The options that every command on hooks takes.
struct HookOptions {
  SeedOptions seeds;
  HookSourceOptions source;
  RunOptions run{.timeout = 5};
  GuardOptions guard;

  Options options();
};

}  // namespace guardfuzz
