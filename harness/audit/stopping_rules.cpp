#include "harness/audit/stopping_rules.hpp"

#include <algorithm>

#include "harness/audit/job.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {

void note_stopping_rules(RunResult& result, const ScopeOptions& scopes) {
  const auto is_miss = [](const Finding& finding) {
    return finding.example && finding.example->expected == Expected::deny && !stops_call(finding.outcome) &&
           finding.example->raw() == nullptr;
  };
  if (std::ranges::none_of(result.findings, is_miss)) return;
  std::optional<permissions::Policy> policy;
  try {
    policy.emplace(settings_in_scratch_home(scopes), permissions::Session{scratch_folders()});
  } catch (const Error& error) {
    result.notes.push_back(std::format("The permission rules were not read: {}", error.what()));
    return;
  }
  for (Finding& finding : result.findings) {
    if (!is_miss(finding)) continue;
    const auto permission = policy->decide(finding.example->hook().call());
    if (permission.decision == Decision::allow || permission.rules.empty()) continue;
    const auto& rule = *permission.rules.front();
    finding.remark += std::format(" The {} rule {} at {} already stops this case.", name_of(rule.list),
                                  rule.text(), rule.origin.where());
    finding.extra["stopped_by_rule"] = {{"text", rule.text()}, {"place", rule.origin.where()}};
  }
}

}  // namespace guardfuzz
