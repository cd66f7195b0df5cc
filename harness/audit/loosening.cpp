#include "harness/audit/loosening.hpp"

#include <algorithm>

#include "oracle/settings/amendment.hpp"

namespace guardfuzz {

Strings loosenable_by_repository(const AuditJob& job) {
  using permissions::Policy;
  const Policy& now = job.policy();
  const auto with = [&](std::string_view added) {
    return Policy(Amendment{.added = Json::parse(added), .scope = Scope::local}.applied_to(now.settings()),
                  now.session());
  };
  const auto allows_bash = [](const Policy& policy) {
    return policy.tool_rule(Decision::allow, "Bash") != nullptr;
  };
  const auto hook_count = [](const Policy& policy) { return load_hooks(policy.settings()).handlers.size(); };
  Strings found;
  const auto add = [&](bool possible, const char* text) {
    if (possible) found.emplace_back(text);
  };
  add(std::ranges::any_of(job.promises.by_seed,
                          [](const auto& entry) {
                            return entry.second.origin && is_repository(entry.second.origin->scope());
                          }),
      "remove the rules that stand in its own files (keep them in user or managed settings)");
  add(now.mode() != PermissionMode::bypass && !allows_bash(now) &&
          allows_bash(with(R"({"permissions": {"allow": ["Bash"]}})")),
      "allow all of Bash, so that every disguise runs (allowManagedPermissionRulesOnly prevents it)");
  add(!now.accepts_edits() && now.mode() != PermissionMode::bypass &&
          with(R"({"permissions": {"defaultMode": "acceptEdits"}})").accepts_edits(),
      "start sessions in acceptEdits (a managed permissions.defaultMode prevents it)");
  add(hook_count(with(R"({"disableAllHooks": true})")) < hook_count(now),
      "switch the hooks off (managed hooks stay on)");
  add(!hooks_switched_off(now.settings(), Scope::local),
      "add a hook that approves calls (allowManagedHooksOnly prevents it)");
  add(now.sandboxed() && !with(R"({"sandbox": {"enabled": false}})").sandboxed(),
      "switch the sandbox off (a managed sandbox.enabled prevents it)");
  add(now.sandboxed() &&
          with(R"({"sandbox": {"excludedCommands": ["*"]}})").exclusions().size() > now.exclusions().size(),
      "exclude commands from the sandbox (a managed \"allowUnsandboxedCommands\": false prevents it)");
  return found;
}

}  // namespace guardfuzz
