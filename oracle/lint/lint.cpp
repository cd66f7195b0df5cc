#include "oracle/lint/lint.hpp"

#include <algorithm>
#include <format>

#include "oracle/lint/context.hpp"

namespace guardfuzz {
namespace lint {

void Context::report(Severity severity, const Setting& place, SettingsProblem problem) {
  if (problem.pointer.empty()) problem.pointer = place.pointer;
  problem.position = place.file->positions.find(problem.pointer);
  found.push_back({std::move(problem), severity, place.file.get()});
}

void Context::report(Severity severity, const Setting& place, std::string rule, std::string message,
                     std::string advice, std::string corrected) {
  report(severity, place, {std::move(rule), "", std::move(message), std::move(advice), std::move(corrected)});
}

namespace {

void report_reading_problems(Context& context, const SettingsFile& file) {
  for (const auto& problem : file.problems) {
    const bool exposes = problem.fatal || problem.rule == "mask-in-repository";
    context.found.push_back({problem, exposes ? Severity::error : Severity::warning, &file});
  }
  if (file.problems.empty() && file.written.empty()) {
    context.found.push_back(
        {{"empty-file", "", "The file sets nothing.", "Remove it if that is not a mistake."},
         Severity::note,
         &file});
  }
}

}  // namespace
}  // namespace lint

std::string Diagnostic::fix() const {
  if (corrected.empty()) return advice;
  return std::format("Write {}.{}{}", corrected, advice.empty() ? "" : " ", advice);
}

std::vector<Diagnostic> lint_settings(const Settings& settings, const LintMachine& machine) {
  using namespace lint;
  Context context{settings, machine};
  for (const auto& file : settings.files()) {
    report_reading_problems(context, *file.file);
    for (const auto check : {check_keys, check_entry_spellings, check_permission_rules, check_hook_programs})
      check(context, file);
  }
  for (const auto check : {check_domain_lists, check_masks, check_sandbox, check_hook_switches})
    check(context);
  std::ranges::sort(context.found, {}, [](const Diagnostic& d) {
    return std::tie(d.file->scope, d.file->path, d.position.line, d.position.column, d.rule, d.message);
  });
  return std::move(context.found);
}

}  // namespace guardfuzz
