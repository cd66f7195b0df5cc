#pragma once

#include <optional>
#include <vector>

#include "harness/hook/job.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// The discovered seeds that a baseline holds the guard to, as lines of a case file.
struct PinnedSeeds {
  std::vector<Json> rows;
  // The baseline is being written, so it keeps only the seeds that the guard still gets right, and adopts
  // the new ones.
  bool renewing = false;
};

// Fills job.discovery. Unless the options state another scope, it adds the discovered and the pinned seeds
// to the job; otherwise it only finds the rules behind the job's seeds.
void learn_rules(HookJob& job, const std::optional<PinnedSeeds>& pinned = {});

// The discovered ones of these seeds, as lines of a case file.
std::vector<Json> discovered_rows(const std::vector<const Seed*>& seeds);

// Adds the rules, how many were exercised, and the discovered seeds that ran.
void report_rules(const HookJob& job, const std::vector<const Seed*>& scope, RunResult& result);

// The options that give a replay its discovered seed, since an edit to the guard may change what is found.
std::vector<GivenOption> options_to_replay(const HookJob& job, const Case& test_case);

}  // namespace guardfuzz
