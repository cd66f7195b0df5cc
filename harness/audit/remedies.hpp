#pragma once

#include <mutex>

#include "harness/audit/trials.hpp"

namespace guardfuzz {

constexpr std::string_view unloaded_advice =
    "Mend the file, so that Claude Code loads it; `guardfuzz lint` shows how.";

// What to do about a miss.
struct AuditRemedy {
  std::string title;
  std::string name;  // for the finding's id; empty unless the remedy is about one setting
  std::string advice;
  std::optional<SourcePlace> place;
  std::optional<Amendment> change;  // empty if no setting helps
};

// Finds the change to the settings that closes each miss. Safe to use from many threads.
class AuditRemedies {
 public:
  explicit AuditRemedies(const AuditJob& job) : job_(job), trials_(job) {}

  // For a case whose decision is not the expected one.
  Fault blame(const Case& test_case, const permissions::Permission& permission);
  // The remedy behind a fault that blame() made; null if it has none.
  const AuditRemedy* behind(const Fault& fault) const;

 private:
  AuditRemedy find(const Case& miss, const permissions::Permission& permission);
  std::optional<AuditRemedy> state_it_better(const Case& miss);
  std::optional<AuditRemedy> tighten_sandbox(const Case& miss);
  std::optional<AuditRemedy> narrow_allow_rules(const Case& miss);
  std::optional<AuditRemedy> add_spellings(const Case& miss);
  std::string plainest_transform(const Case& miss, const AuditRemedy& remedy);

  [[nodiscard]] const Promise& promise_of(const Case& test_case) const {
    return job_.promises.by_seed.at(test_case.recipe.seed);
  }
  [[nodiscard]] Amendment amendment_for(const Case& miss, Json added) const;

  const AuditJob& job_;
  std::mutex mutex_;
  Trials trials_;
  std::map<std::string, Strings> spellings_;  // by seed
  std::map<std::string, AuditRemedy> by_cause_;
};

}  // namespace guardfuzz
