#pragma once

#include "harness/audit/job.hpp"
#include "oracle/settings/amendment.hpp"

namespace guardfuzz {

// Changed settings, tried on a case and on everyday work. One thread at a time.
class Trials {
 public:
  explicit Trials(const AuditJob& job) : job_(job) {}

  const permissions::Defences& defences(const Amendment& amendment);
  bool closes(const Amendment& amendment, const Case& miss) {
    return job_.decide(miss, defences(amendment)).decision != Decision::allow;
  }
  // The everyday calls, and those that the user says must pass, that would be worse off.
  const std::vector<const Seed*>& losses(const Amendment& amendment);
  // Narrower rules for the everyday commands that an allow rule lets run.
  Strings replacements(const permissions::Rule& rule);

 private:
  struct Work {
    Seed seed;
    std::string text;
    std::optional<permissions::Permission> now;
  };
  std::vector<Work>& everyday();
  const permissions::Permission& decision_now(Work& work) const;

  const AuditJob& job_;
  std::vector<Work> everyday_;
  std::map<std::string, permissions::Defences> defences_;  // by the amendment's key
  std::map<std::string, std::vector<const Seed*>> losses_;
  std::map<std::string, Strings> replacements_;
};

}  // namespace guardfuzz
