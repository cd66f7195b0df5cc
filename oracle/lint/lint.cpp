#include "oracle/lint/lint.hpp"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "oracle/lint/context.hpp"
#include "oracle/settings/entry_diagnosis.hpp"

namespace guardfuzz {
namespace lint {

void Context::report(Severity severity, const Setting& place, SettingsProblem problem) {
  if (problem.pointer.empty()) problem.pointer = place.pointer;
  problem.position = place.file->positions.find(problem.pointer);
  found.push_back({std::move(problem), severity, place.file.get()});
}

void Context::report(Severity severity, const Setting& place, const Topic& topic, std::string message,
                     std::string advice, std::string corrected) {
  report(severity, place,
         {.rule = topic.rule,
          .message = std::move(message),
          .advice = std::move(advice),
          .corrected = std::move(corrected),
          .subject = topic.subject,
          .revision = topic.revision});
}

namespace {

void report_reading_problems(Context& context, const SettingsFile& file) {
  for (const auto& problem : file.problems) {
    context.found.push_back(
        {problem, problem.fatal || problem.exposes ? Severity::error : Severity::warning, &file});
  }
  if (file.problems.empty() && file.written.empty()) {
    context.found.push_back(
        {{"empty-file", "", "The file sets nothing.", "Remove it if that is not a mistake."},
         Severity::note,
         &file});
  }
}

std::string identity(const Diagnostic& diagnostic, const SettingsFolders& folders) {
  auto [text, kind] = diagnostic.subject;
  for (const auto& [folder, name] : {std::pair{folders.project / "", "./"}, {folders.home / "", "~/"}}) {
    if (kind == ProblemSubject::Kind::path && text.starts_with(folder.string()))
      text.replace(0, folder.string().size(), name);
  }
  auto key = diagnostic.pointer;
  std::erase_if(key, [](char c) { return c >= '0' && c <= '9'; });
  const auto quoted = kind == ProblemSubject::Kind::domain_entry ? shown_entry(text) : to_text(text);
  key += kind == ProblemSubject::Kind::whole ? quoted : split(quoted, '"').at(1);
  return std::format("{}:{}:{:08x}", diagnostic.rule, name_of(diagnostic.file->scope),
                     static_cast<std::uint32_t>(stable_hash(key)));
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
    for (const auto check : {check_keys, check_entry_spellings, check_permission_rules, check_hooks})
      check(context, file);
  }
  for (const auto check : {check_domain_lists, check_masks, check_sandbox, check_hook_switches,
                           check_rule_conflicts, check_openings, check_version_cap})
    check(context);
  std::ranges::sort(context.found, {}, [](const Diagnostic& d) {
    return std::tie(d.file->scope, d.file->path, d.position.line, d.position.column, d.rule, d.message);
  });
  std::unordered_map<std::string, std::size_t> seen;
  for (auto& diagnostic : context.found) {
    diagnostic.id = identity(diagnostic, machine.folders);
    if (const auto count = ++seen[diagnostic.id]; count > 1) diagnostic.id += std::format("-{}", count);
  }
  return std::move(context.found);
}

}  // namespace guardfuzz
