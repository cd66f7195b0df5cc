#pragma once

#include <string>
#include <vector>

#include "harness/calibration/topic.hpp"

namespace guardfuzz::calibration {

std::vector<Topic> all_topics(const Agent& agent = claude_code());

struct Selection {
  bool full = false;
  Strings only;  // topics, or starts of case ids; these run in full
  std::uint64_t seed = 1;
  std::uint64_t shard = 1, shards = 1;
};

struct Trial {
  const Topic* topic = nullptr;
  Json row;
  Comparison comparison;
  bool flaky = false;  // it disagreed once, and agreed in a client of its own

  [[nodiscard]] std::string id() const;  // "TOPIC/ROW"
  [[nodiscard]] bool agrees() const;
};

// Throws Error if an entry of `only` selects nothing.
std::vector<Trial> select_trials(const std::vector<Topic>& topics, const Selection& selection);

// Fills in each comparison.
void run_trials(std::vector<Trial>& trials, const Subject& subject, std::size_t jobs);

// A row without what a client was seen to do.
Json inputs_of(Json row);

// The members of `part`, at any depth, that `whole` lacks or has another value for. Lists are unordered.
Json differences(const Json& part, const Json& whole);

// Writes the observations under `folder`, in the layout of corpus/recordings. A row that is already there
// and still true stays as it is, so that a diff shows only what changed. Returns how many rows were written.
std::size_t record_trials(const std::vector<Trial>& trials, const fs::path& folder,
                          const ClientVersion& version);

}  // namespace guardfuzz::calibration
