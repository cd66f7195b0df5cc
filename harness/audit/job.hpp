#pragma once

#include "generators/audit/promises.hpp"
#include "harness/hook/job.hpp"
#include "oracle/permissions/defences.hpp"

namespace guardfuzz {

struct AuditOptions {
  HookOptions hook;  // the seeds, the settings files, and how hooks are run
  std::optional<PermissionMode> mode;
  bool without_hooks = false;
  bool exhaustive = false;

  Options options();
};

// The settings as they would stand in the scratch home, so that their rules are about the cases' paths.
Settings settings_in_scratch_home(const ScopeOptions& scopes);

// The options made concrete: what is promised, and all that defends it.
struct AuditJob {
  // Throws Error if there is no settings file, or if a hook cannot start.
  AuditJob(const AuditOptions& given, const Arguments& arguments);
  AuditJob(const AuditJob&) = delete;

  [[nodiscard]] const permissions::Policy& policy() const { return defences.policy(); }
  [[nodiscard]] permissions::Permission decide(const Case& test_case,
                                               const permissions::Defences& with) const {
    return with.decide(test_case.hook().call(), effects.at(test_case.recipe.seed));
  }

  AuditOptions options;
  permissions::Defences defences;
  Promises promises;
  HookCases cases;
  std::map<std::string, permissions::Effect> effects;  // by seed
  std::unique_ptr<const HookJob> hooks;                // null if none is run
};

}  // namespace guardfuzz
