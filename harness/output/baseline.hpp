#pragma once

#include <map>
#include <set>
#include <string>

#include "harness/output/options.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

constexpr std::string_view default_baseline = "guardfuzz-baseline.json";

// The findings that a project has accepted, down to their cases.
struct Baseline {
  RunKind command = RunKind::hook;
  int catalogue = catalogue_revision;
  std::set<std::string> guarded;  // the built-in seeds that the guard stopped
  std::set<std::string> passed;   // see RunResult::passed
  // By finding id: the seeds that fail, by the transforms of the case ("" for the seed itself).
  std::map<std::string, std::map<std::string, std::set<std::string>>> accepted;
  std::vector<Json> discovered;  // those discovered in the guard, as lines of a case file

  static Baseline of(const RunResult& result);
  // Takes over what `before` accepts of the cases that did not run, so that a narrow run loses nothing.
  std::size_t keep_unrun(const Baseline& before, const RunResult& result);
  // Throws Error with `name` and the cause.
  static Baseline parse(std::string_view text, const std::string& name);
  [[nodiscard]] std::string text() const;

  // Marks the findings that hold nothing new as accepted, lists the new cases of the others, and notes
  // what is fixed.
  void apply(RunResult& result) const;
};

// Reads, or with --update-baseline rewrites, the file that the options name, and applies it.
void apply_baseline(RunResult& result, const OutputOptions& output);

// The seeds that the baseline holds the guard to. Fails early if the file cannot be read.
Strings baseline_seeds(const OutputOptions& output);
// The discovered seeds that it holds; nothing if the run has no baseline.
std::optional<std::vector<Json>> baseline_discoveries(const OutputOptions& output);

}  // namespace guardfuzz
