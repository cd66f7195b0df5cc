#pragma once

#include <cstdint>
#include <string>

#include "harness/cli/command.hpp"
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
  bool announces = true;  // whether the first failing case is printed at once

  Options options();
  static std::uint64_t usable_cores();
};

// How a guard is started: --env, --file, --expose and --no-isolation.
struct GuardOptions {
  GuardCommand guard;

  Options options();
  // `argv` with these options, ready to run in a sandbox.
  [[nodiscard]] GuardCommand located(Strings argv) const;
};

// Where a result goes: --report, --baseline, --update-baseline, --except and --verbose.
struct OutputOptions {
  std::vector<std::pair<std::string, std::string>> reports;  // format and path
  std::string baseline;
  bool update_baseline = false;
  bool verbose = false;
  std::vector<std::pair<std::string, std::string>> exceptions;  // pattern and reason

  Options options();
  // Whether a report takes standard output, which must then carry nothing else.
  [[nodiscard]] bool takes_stdout() const;
};

// Applies the baseline, writes the reports, prints the terminal report, and returns the exit status.
int publish(RunResult result, const OutputOptions& output);

// An --env value as it is safe to write down: one taken from our environment may be a secret, so only its
// name.
std::string env_for_storage(const std::string& setting);

// "guardfuzz replay ID --target COMMAND", the options that shape a case, and the guard.
std::string replay_command(const std::string& command, const std::string& case_id,
                           const Arguments& arguments);

}  // namespace guardfuzz
