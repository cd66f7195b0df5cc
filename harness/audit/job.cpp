#include "harness/audit/job.hpp"

#include <algorithm>

#include "harness/audit/rule_secrets.hpp"
#include "harness/cli/session_options.hpp"
#include "harness/hook/setup_check.hpp"
#include "oracle/error.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/plugins.hpp"

namespace guardfuzz {
namespace {

// Only where the folder's name stands whole at the start of a path.
std::string with_folder_moved(std::string text, const fs::path& from, const std::string& marker) {
  if (!from.has_relative_path()) return text;
  for (const std::string before : {"(/", "(", "\"", "\"/", " "}) {
    for (const char after : std::string_view("/)\" :"))
      text = replace_all(text, before + from.string() + after, before + marker + after);
  }
  return text;
}

Promises promises_of(const SeedOptions& options, const Settings& settings) {
  if (!options.states_scope()) return promises_in(settings);
  Promises promises{.seeds = options.seeds()};
  for (const auto& seed : promises.seeds) promises.by_seed.emplace(seed.id, stated_promise(seed));
  return promises;
}

bool has_hooks_to_run(const Settings& settings, const ScopeOptions& scopes) {
  auto handlers = load_hooks(settings).handlers;
  const auto folders = scopes.folders();
  auto plugins = enabled_plugins(settings, folders.user_settings, folders.project);
  for (const auto& plugin : plugins) {
    for (const auto& source : plugin.hook_files) handlers.append_range(read_settings_file(source).handlers);
  }
  return std::ranges::any_of(handlers, is_runnable);
}

// A hook that cannot start would let all through, or with Python's exit status 2 deny all.
void check_hooks_start(const HookJob& job) {
  const auto control = HookTarget(job.setup).open()->run(*job.cases.build({"control.pwd"}));
  try {
    if (control.fault) check_setup(control.evidence);
  } catch (const Error& error) {
    throw Error("{}\nTo audit the rules and the sandbox alone, use --no-hooks.", error.what());
  }
}

}  // namespace

Options AuditOptions::options() {
  Options all{mode_option(mode),
              switch_option("no-hooks", "leave the hooks out, and run nothing", without_hooks),
              switch_option("exhaustive", "try every disguise on every rule", exhaustive,
                            {Trait::whole_run, Trait::chooses_cases})};
  std::ranges::copy_if(hook.seeds.options(), std::back_inserter(all),
                       [](const Option& option) { return option.is(Trait::states_scope); });
  all.push_back(level_option(hook.seeds.level, "runtime"));
  all.append_range(hook.run.options());
  all.append_range(hook.guard.options(false));
  all.append_range(hook.source.scopes.options());
  return all;
}

Settings settings_in_scratch_home(const ScopeOptions& scopes) {
  const auto real = scopes.folders();
  const auto scratch = scratch_folders();
  auto sources = mapped(scopes.load().files(), [](const Setting& top) { return top.file->source(); });
  for (auto& source : sources) {
    // Through markers, since the real home may lie above the scratch project.
    std::string text =
        real.project == real.home ? source.bytes : with_folder_moved(source.bytes, real.project, "\1project");
    text = with_rule_secrets_masked(with_folder_moved(text, real.home, "\1home"));
    source.bytes = replace_all(replace_all(text, "\1project", scratch.project.string()), "\1home",
                               scratch.home.string());
  }
  return as_run(Settings(sources, scopes.client));
}

AuditJob::AuditJob(const AuditOptions& given, const Arguments& arguments)
    : options(given),
      defences(settings_in_scratch_home(options.hook.source.scopes), {scratch_folders(), options.mode}),
      promises(promises_of(options.hook.seeds, policy().settings())),
      cases(promises.seeds, {}, options.hook.run.seed) {
  if (policy().settings().files().empty())
    throw Error(
        "found no settings file; run it in a project that has .claude/settings.json, or give --project FILE");
  for (const auto& seed : cases.seeds())
    effects.emplace(seed.id, permissions::effect_of(seed.call, scratch_folders()));
  if (options.without_hooks || cases.seeds().empty() ||
      !has_hooks_to_run(policy().settings(), options.hook.source.scopes))
    return;
  HookOptions for_hooks = options.hook;
  for_hooks.seeds = {};
  for_hooks.seeds.cases = promises.seeds;
  hooks = std::make_unique<HookJob>(for_hooks, arguments);
  check_hooks_start(*hooks);
}

}  // namespace guardfuzz
