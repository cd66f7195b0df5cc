#pragma once

#include <string>
#include <vector>

#include "oracle/lint/lint.hpp"

namespace guardfuzz::lint {

// A rule, and what it speaks of.
struct Topic {
  Topic(const char* rule, ProblemSubject subject = {}) : rule(rule), subject(std::move(subject)) {}

  const char* rule;
  ProblemSubject subject;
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
void check_hook_programs(Context& context, const Setting& file);

// These look at the merged settings.
void check_domain_lists(Context& context);
void check_masks(Context& context);
void check_sandbox(Context& context);
void check_hook_switches(Context& context);

}  // namespace guardfuzz::lint
