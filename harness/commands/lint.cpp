#include "oracle/lint/lint.hpp"

#include <unistd.h>

#include <format>
#include <fstream>
#include <map>

#include "harness/cli/scope_options.hpp"
#include "harness/commands/commands.hpp"
#include "harness/output/publish.hpp"
#include "oracle/error.hpp"
#include "targets/files.hpp"
#include "targets/process/process.hpp"

namespace guardfuzz {
namespace {

std::optional<LintMachine::File> inspect_hook_program(const fs::path& path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return std::nullopt;
  std::string start(256, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return {{::access(path.c_str(), X_OK) == 0, start.substr(0, start.find('\n'))}};
}

Finding lint_finding(const Diagnostic& diagnostic) {
  Finding finding(
      {FaultKind::lint, diagnostic.rule, diagnostic.message, diagnostic.fix(), diagnostic.severity},
      SourcePlace{diagnostic.file->path, diagnostic.position.line, diagnostic.position.column});
  finding.id = diagnostic.id;
  finding.extra = {{"rule", diagnostic.rule},
                   {"scope", name_of(diagnostic.file->scope)},
                   {"pointer", abbreviate(diagnostic.pointer, 400)},
                   {"corrected", diagnostic.corrected.empty() ? Json() : Json(diagnostic.corrected)}};
  return finding;
}

class LintCommand final : public Command {
 public:
  Options options() override {
    auto table = scopes_.options();
    table.append_range(output_.options());
    return table;
  }

  int run(const Arguments& /*arguments*/) override {
    const auto settings = scopes_.load();
    if (settings.files().empty()) {
      throw Error(
          "found no settings file; run it in a project that has .claude/settings.json, or give --project "
          "FILE");
    }
    const LintMachine machine{scopes_.folders(), inspect_hook_program, [](const std::string& program) {
                                return find_program(program, environment_value("PATH")).has_value();
                              }};
    RunResult result{.command = RunKind::lint,
                     .guard = "Claude Code " + settings.client().version.text() + " settings"};
    std::map<const SettingsFile*, std::string> first_failure;
    for (const auto& diagnostic : lint_settings(settings, machine)) {
      const auto& finding = result.findings.emplace_back(lint_finding(diagnostic));
      if (finding.fails()) first_failure.try_emplace(diagnostic.file, finding.id);
    }
    for (const auto& top : settings.files()) {
      const auto id = std::format("{}:{}", name_of(top.scope()), top.file->path);
      const auto& failure = first_failure[top.file.get()];
      result.cases.push_back(
          {id, id, Expected::pass, failure.empty() ? Outcome::clean : Outcome::flagged, failure});
    }
    return publish(std::move(result), output_);
  }

 private:
  ScopeOptions scopes_;
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<Command> make_lint_command() { return std::make_unique<LintCommand>(); }

}  // namespace guardfuzz
