#include "oracle/lint/lint.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <fstream>
#include <map>

#include "harness/cli/scope_options.hpp"
#include "harness/commands/commands.hpp"
#include "harness/output/publish.hpp"
#include "oracle/choice.hpp"
#include "oracle/error.hpp"

#include "targets/files.hpp"
#include "targets/process/process.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz {
namespace {

std::optional<LintMachine::File> inspect_hook_program(const fs::path& path) {
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return std::nullopt;
  std::string start(std::size_t{1} << 16U, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return {{::access(path.c_str(), X_OK) == 0, start}};
}

Finding lint_finding(const Diagnostic& diagnostic) {
  Finding finding(
      {FaultKind::lint, diagnostic.rule, diagnostic.message, diagnostic.fix(), diagnostic.severity},
      SourcePlace{diagnostic.file->path, diagnostic.position.line, diagnostic.position.column});
  finding.id = diagnostic.id;
  finding.revision = diagnostic.revision;
  finding.extra = {{"rule", diagnostic.rule},
                   {"scope", name_of(diagnostic.file->scope)},
                   {"pointer", abbreviate(diagnostic.pointer, 400)},
                   {"corrected", diagnostic.corrected.empty() ? Json() : Json(diagnostic.corrected)}};
  return finding;
}

// The scope in which the client would read a file of that name.
Scope scope_of_file(const fs::path& path) {
  const auto full = fs::absolute(path).lexically_normal();
  if (full.filename().string().contains("managed") || full.parent_path().filename() == "managed-settings.d")
    return Scope::managed;
  if (full.filename() == fs::path(local_settings_path).filename()) return Scope::local;
  std::error_code missing;
  return fs::equivalent(full.parent_path(), SettingsPlaces::usual().user_folder, missing) ? Scope::user
                                                                                          : Scope::project;
}

// A folder stands for a project's or a plugin's files in it.
std::vector<fs::path> files_named_by(const Strings& operands) {
  std::vector<fs::path> files;
  for (const fs::path given : operands) {
    const auto before = files.size();
    if (!fs::is_directory(given)) files.push_back(given.lexically_normal());
    for (const auto* name : {shared_settings_path, local_settings_path, "hooks/hooks.json"}) {
      if (std::error_code missing; fs::is_regular_file(given / name, missing))
        files.push_back((given / name).lexically_normal());
    }
    if (files.size() == before)
      throw Error("{} holds no .claude/settings.json and no hooks/hooks.json", given.string());
  }
  return files;
}

class LintCommand final : public Command {
 public:
  Options options() override {
    const auto scope_name = [](Scope scope) { return std::string(name_of(scope)); };
    auto table = scopes_.options();
    table.push_back({"as",
                     "SCOPE",
                     "read each FILE in this scope (default: by its name, or else project)",
                     [this, scope_name](const std::string& name) {
                       scope_ = choose_by_name(every_scope, name, scope_name);
                     },
                     {},
                     mapped(every_scope, scope_name)});
    table.push_back(switch_option(
        "portable", "the files are for other machines: look for no program or script", portable_));
    table.append_range(output_.options());
    return table;
  }

  int run(const Arguments& arguments) override {
    RunResult result{.command = RunKind::lint,
                     .guard = "Claude Code " + scopes_.client.version.text() + " settings"};
    if (arguments.operands.empty() || !scopes_.files.empty()) check(result, scopes_, "");
    for (const auto& path : files_named_by(arguments.operands)) {
      ScopeOptions alone = scopes_;
      alone.files = {{scope_.value_or(scope_of_file(path)), path}};
      check(result, alone, "@" + fs::proximate(path).string());
    }
    return publish(std::move(result), output_);
  }

 private:
  [[nodiscard]] LintMachine machine_for(const ScopeOptions& scopes) const {
    LintMachine machine{scopes.folders()};
    machine.joins_absences = output_.baseline.empty() && !output_.update_baseline;
    for (const auto& [scope, path] : scopes.files) {
      const auto folder = fs::absolute(path).lexically_normal().parent_path();
      if (path.filename() == "hooks.json")
        machine.plugin_root = folder.filename() == "hooks" ? folder.parent_path() : folder;
    }
    if (portable_) return machine;
    machine.inspect = inspect_hook_program;
    machine.on_path = [](const std::string& program) {
      return find_program(program, environment_value("PATH")).has_value();
    };
    machine.is_folder = [](const fs::path& path) {
      std::error_code missing;
      return fs::is_directory(path, missing);
    };
    return machine;
  }

  // `id_suffix` tells apart the findings of files that are checked alone.
  void check(RunResult& result, const ScopeOptions& scopes, const std::string& id_suffix) const {
    const auto settings = scopes.load();
    if (settings.files().empty())
      throw Error(
          "found no settings file; run it in a project that has .claude/settings.json, or name a file");
    std::map<const SettingsFile*, std::string> first_failure;
    for (const auto& diagnostic : lint_settings(settings, machine_for(scopes))) {
      auto& finding = result.findings.emplace_back(lint_finding(diagnostic));
      finding.id += id_suffix;
      if (finding.fails()) first_failure.try_emplace(diagnostic.file, finding.id);
    }
    for (const auto& top : settings.files()) {
      const auto id = std::format("{}:{}", name_of(top.scope()), top.file->path);
      const auto& failure = first_failure[top.file.get()];
      result.cases.push_back(
          {id, id, Expected::pass, failure.empty() ? Outcome::clean : Outcome::flagged, failure});
    }
  }

  std::optional<Scope> scope_;
  bool portable_ = false;
  ScopeOptions scopes_;
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<Command> make_lint_command() { return std::make_unique<LintCommand>(); }

}  // namespace guardfuzz
