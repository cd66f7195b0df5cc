#pragma once

#include "oracle/permissions/policy.hpp"

namespace guardfuzz::permissions {

// What a plain call touches. Its disguises touch the same.
struct Effect {
  Strings reads, writes;  // absolute paths
  Strings variables;
  std::optional<Endpoint> endpoint;
};

Effect effect_of(const ToolCall& call, const SettingsFolders& folders);

// Permission rules and the sandbox together.
class Defences {
 public:
  Defences(const Settings& settings, const Session& session);

  [[nodiscard]] const Policy& policy() const { return policy_; }
  // What a sandboxed command with that effect meets: `deny` for a hidden or read-only file or a refused host,
  // `ask` for a host that it prompts about.
  [[nodiscard]] Decision in_sandbox(const Effect& effect) const;
  // Policy::decide(), and then the sandbox's say on a command that runs in it.
  [[nodiscard]] Permission decide(const ToolCall& call, const Effect& effect,
                                  std::optional<Decision> hooks = {}) const;

 private:
  Policy policy_;
  FilePolicy files_;
  NetworkPolicy network_;
  CredentialPolicy credentials_;
};

}  // namespace guardfuzz::permissions
