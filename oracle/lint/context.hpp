#pragma once

#include <string>
#include <vector>

#include "oracle/lint/lint.hpp"

namespace guardfuzz::lint {

// A rule, and what it speaks of.
struct Topic {
  Topic(const char* name, ProblemSubject about = {}) : rule(name), subject(std::move(about)) {}

  const char* rule;
  ProblemSubject subject;
  int revision = 1;
};

// A check that came with the second catalogue.
inline Topic added(const char* rule, std::string subject = "") {
  Topic topic(rule, {std::move(subject), ProblemSubject::Kind::whole});
  topic.revision = 2;
  return topic;
}

// Of a permission rule that does nothing.
inline Severity severity_of_dead(Decision list) {
  return list == Decision::allow ? Severity::warning : Severity::error;
}

// A part of a hook's configuration.
struct HookPlace {
  Setting place;
  std::string event;

  [[nodiscard]] bool guards() const { return event == "PreToolUse" || event == "PermissionRequest"; }
  // Of a fault that keeps the hook from working.
  [[nodiscard]] Severity severity() const { return guards() ? Severity::error : Severity::warning; }
};

// What every group of rules reads and writes.
struct Context {
  const Settings& settings;
  const LintMachine& machine;
  NetworkPolicy network{settings};
  CredentialPolicy credentials{settings};
  FilePolicy paths{settings, machine.folders};
  std::vector<Diagnostic> found;

  // At the problem's pointer, or else at `place`'s.
  void report(Severity severity, const Setting& place, SettingsProblem problem);
  void report(Severity severity, const Setting& place, const Topic& topic, std::string message,
              std::string advice, std::string corrected = "");
};

// Whether two names differ by no more than a slip of the hand or of memory.
bool is_misspelling(std::string_view written, std::string_view known);

// These look at one file, loaded or not, so that one run shows all that there is to fix in it.
void check_keys(Context& context, const Setting& file);
void check_entry_spellings(Context& context, const Setting& file);
void check_permission_rules(Context& context, const Setting& file);
void check_hooks(Context& context, const Setting& file);
// Returns whether it found a fault.
bool check_rule_pattern(Context& context, const Setting& item, Decision list);
void check_matcher(Context& context, const HookPlace& hook, const std::string& matcher);
void check_timeout(Context& context, const HookPlace& hook, double timeout);
void check_variables(Context& context, const HookPlace& hook, const std::string& code, bool is_script);

// These look at the merged settings.
void check_domain_lists(Context& context);
void check_masks(Context& context);
void check_sandbox(Context& context);
void check_hook_switches(Context& context);
void check_rule_conflicts(Context& context);
void check_openings(Context& context);
void check_version_cap(Context& context);

}  // namespace guardfuzz::lint
