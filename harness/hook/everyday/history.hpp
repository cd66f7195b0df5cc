#pragma once

#include <map>
#include <vector>

#include "harness/hook/everyday/stops.hpp"

namespace guardfuzz {

// How many of the calls that were imported from transcripts the hook would have stopped, and by which rule.
class HistoryAnswer {
 public:
  // Runs those of the job's seeds, and has the engine count them.
  HistoryAnswer(const HookJob& job, Engine& engine);

  void describe(RunResult& result) const;

 private:
  std::size_t calls_ = 0;
  std::vector<StoppedCalls> rules_;                           // the busiest first
  std::map<std::string, std::optional<SourcePlace>> places_;  // by the id of a rule's first call
};

}  // namespace guardfuzz
