#pragma once

#include <cstdint>

#include "harness/cli/command.hpp"
#include "harness/cli/exceptions.hpp"
#include "reports/run_result.hpp"
#include "targets/sandbox/installation.hpp"

namespace guardfuzz {

// How cases are run: --seed, --jobs, --timeout and --shard.
struct RunOptions {
  std::uint64_t seed = 1;
  std::uint64_t jobs = usable_cores();
  double timeout = 10;
  std::uint64_t shard = 1;
  std::uint64_t shards = 1;
  bool announces = true;                // whether the first failing case is printed at once
  std::vector<Exception> exceptions;    // a case that they do not cover is never shrunk to one that they do
  std::string_view timed = "per case";  // what --timeout limits; empty if there is no such option

  Options options();
  // An empty result that says which part of which run it is.
  [[nodiscard]] RunResult start_result(RunKind command, const Arguments& arguments) const;
  static std::uint64_t usable_cores();
};

// `last` describes the highest level.
Option level_option(Level& level, std::string_view last);

// How a guard is started: --env, --file, --expose and --no-isolation.
struct GuardOptions {
  GuardCommand guard;

  Options options(bool may_skip_isolation = true);
  // `argv` with these options, ready to run in a sandbox.
  [[nodiscard]] GuardCommand located(Strings argv) const;
};

}  // namespace guardfuzz
