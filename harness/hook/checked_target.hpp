#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "harness/hook/job.hpp"
#include "reports/run_result.hpp"
#include "targets/target.hpp"

namespace guardfuzz {

// A case got one verdict warm and another cold.
struct WarmDisagreement {
  std::string case_id;
  std::string warm;
  std::string cold;
};

// The job's hooks, run warm where they can be and checked against cold runs. Its runners, and check(), throw
// WarmDisagreement.
class CheckedTarget final : public Target {
 public:
  enum class Mode { cold, sampled, both_ways };

  CheckedTarget(const HookJob& job, Mode mode) : job_(job), mode_(mode) {}

  std::unique_ptr<Runner> open() override;

  // Runs cold what has so far run only warm of the seeds, the envelope cases and a sample that covers every
  // transform. This waits until the end so that findings appear early.
  void check();

  // Adds how the cases were run, and the hook's own latency.
  void describe(RunResult& result);

 private:
  class Worker;
  struct Unchecked {
    Recipe recipe;
    const std::string* answer;
    bool dangerous;
  };

  void note_cold(const Case& test_case, const Verdict& verdict, bool checks_warm);
  // Returns whether to check it at once.
  bool note_warm(const Case& test_case, const Verdict& verdict);
  // What a failing case gave warm, or null; and whether a cold run has confirmed that.
  std::pair<const std::string*, bool> warm_failure(const Case& test_case);
  std::vector<Unchecked> choose_checks();

  const HookJob& job_;
  Mode mode_;
  std::mutex mutex_;
  std::set<std::string> answers_;
  std::vector<Unchecked> required_;
  std::vector<Unchecked> candidates_;
  std::map<std::tuple<std::string, std::size_t, bool>, int> candidate_counts_;  // by link, length and danger
  std::unordered_map<std::uint64_t, const std::string*> failing_;               // by the hash of the id
  std::set<std::string> covered_;                                               // transforms
  std::set<std::string> confirmed_;                                             // case ids
  std::string obstacle_;
  std::size_t warm_ = 0;
  std::size_t checked_ = 0;
  std::vector<double> latencies_;
  std::pair<double, std::string> slowest_;
};

}  // namespace guardfuzz
