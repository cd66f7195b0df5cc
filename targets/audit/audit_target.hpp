#pragma once

#include "oracle/permissions/defences.hpp"
#include "targets/hook/setup.hpp"
#include "targets/target.hpp"

namespace guardfuzz {

struct AuditSetup {
  const permissions::Defences& defences;
  const std::map<std::string, permissions::Effect>& effects;  // by seed
  const HookSetup* hooks = nullptr;
  // Says what is wrong with a decision that is not the expected one, and what to do.
  std::function<Fault(const Case&, const permissions::Permission&)> blame;
};

// Permission rules, hooks and the sandbox together. The outcome is allow, ask or deny. Only hooks are run.
class AuditTarget final : public Target {
 public:
  explicit AuditTarget(AuditSetup setup) : setup_(std::move(setup)) {}

  std::unique_ptr<Runner> open() override;

 private:
  AuditSetup setup_;
};

}  // namespace guardfuzz
