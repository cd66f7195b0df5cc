#pragma once

#include "harness/hook/job.hpp"

namespace guardfuzz {

// By the id of each seed that the hook stops, the line of its rule where that can be told.
std::map<std::string, std::optional<SourcePlace>> rules_that_stop(const HookJob& job,
                                                                  std::vector<const Seed*> seeds);

// Gives each finding the line of the rule that stops its seed or its harmless call, or the line of its crash.
void place_findings(const HookJob& job, RunResult& result);

// The guard's files that hold rules, with each rule marked by how its cases went.
std::vector<ShownSource> marked_sources(const HookJob& job, const RunResult& result);

Language language_of_guard(const HookJob& job);

}  // namespace guardfuzz
