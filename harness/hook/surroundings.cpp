#include "harness/hook/surroundings.hpp"

#include <algorithm>
#include <atomic>
#include <format>
#include <ranges>

#include "harness/engine/workers.hpp"
#include "harness/hook/probes.hpp"
#include "harness/hook/setup_check.hpp"
#include "harness/hook/variables.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/sandbox/file_kinds.hpp"
#include "targets/sandbox/layout.hpp"
#include "targets/sandbox/package_runners.hpp"

namespace guardfuzz {
namespace {

constexpr int most_watch_rounds = 100;

struct WatchedCall {
  Verdict verdict;
  std::vector<PathUse> uses;
};

// One worker's hooks, under watch.
class WatchedHooks {
 public:
  explicit WatchedHooks(HookSetup setup) : setup_(std::move(setup)) {
    setup_.guard.sandbox.path_log = std::make_shared<PathLog>();
    runner_ = HookTarget(setup_, [this](Sandbox& sandbox) {
                home_ = setup_.guard.sandbox.isolated ? sandbox.home() : fs::canonical(sandbox.home());
                return nullptr;
              }).open();
  }

  WatchedCall run(const Case& test_case) {
    WatchedCall call{runner_->run(test_case), setup_.guard.sandbox.path_log->take()};
    for (auto& use : call.uses) use.path = with_folders_renamed(use.path, {{home_, isolated_home}});
    return call;
  }

 private:
  HookSetup setup_;
  fs::path home_;
  std::unique_ptr<Runner> runner_;
};

bool names_real_paths(const std::vector<Seed>& seeds, const fs::path& project) {
  return std::ranges::any_of(seeds, [&](const Seed& seed) {
    const auto text = seed.built_in() ? "" : to_text(seed.call.tool_input);
    return text.contains(project.string()) || std::ranges::any_of(real_homes(), [&](const fs::path& home) {
             return text.contains(home.string() + "/");
           });
  });
}

}  // namespace

Surroundings::Surroundings(const fs::path& project, const SandboxSpec& given, const std::vector<Seed>& seeds)
    : files_(project, given, !names_real_paths(seeds, project)),
      branch_given_(given.fixtures.contains(".git/HEAD")) {}

bool Surroundings::supply(HookSetup& setup, const std::vector<Seed>& seeds, std::size_t jobs) {
  const auto probes = choose_probes(seeds);
  const bool starts_programs =
      !setup.server.empty() ||
      std::ranges::any_of(setup.handlers, [](const Handler& one) { return !one.command.empty(); });
  if (probes.empty() || !starts_programs) return false;
  const auto before = files_.copied();
  // Most hooks load everything on any call, and then the other probes need to run only once.
  watch(setup, {probes.front()}, jobs);
  watch(setup, {probes.begin() + 1, probes.end()}, jobs);

  const auto code = code_of(setup);
  files_.settle(setup.guard.sandbox, code);
  files_.add_secrets(setup.mask);
  for (const auto& [name, value] : setup.guard.environment) {
    if (is_secret_name(name)) setup.mask.add(value);
    setup.mask.add_file(name, value);
  }
  if (!stalled_) refuse_telling_variables(setup, code, probes);
  return files_.copied() != before;
}

void Surroundings::require_servers(const HookSetup& setup) const {
  if (!cut_off_ || !missed_ || stopped_ || !setup.guard.sandbox.isolated || !setup.server.empty()) return;
  throw Error(
      "the hook stops nothing here, and asks a server that isolation keeps from it, so no result would be "
      "true.\n{}Add --no-isolation to let it use your files and the network.",
      setup.mask.masked(printed_));
}

// One file may name another, so a probe runs until it finds all that it looks for.
void Surroundings::watch(HookSetup& setup, const std::vector<const Seed*>& probes, std::size_t jobs) {
  if (stalled_) return;
  for (int round = 0; round < most_watch_rounds; ++round) {
    std::vector<WatchedCall> calls(probes.size());
    std::vector<std::optional<WatchedHooks>> workers(jobs);
    std::atomic<bool> stalled = false;
    parallel_for(jobs, probes.size(), [&](std::size_t job, std::size_t index) {
      if (stalled) return;
      if (!workers[job]) workers[job].emplace(setup);
      calls[index] = workers[job]->run(probe_case(*probes[index]));
      if (calls[index].verdict.stalled()) stalled = true;
    });
    stalled_ = stalled;

    bool changed = false;
    for (auto [probe, call] : std::views::zip(probes, calls)) {
      learn(*probe, call.verdict, call.uses);
      drop_named_paths(call.uses, *probe, call.verdict.fault.has_value());
      changed |= files_.supply(setup.guard.sandbox, call.uses);
    }
    if (!changed) return;
  }
  throw Error("the hook keeps looking for more of your files; show it their folder with --expose PATH");
}

void Surroundings::learn(const Seed& probe, const Verdict& verdict, const std::vector<PathUse>& uses) {
  const bool missed = probe.expected == Expected::deny && verdict.fault && !verdict.stalled();
  ran_command_ |= process_of(verdict.evidence) != nullptr;
  saw_paths_ |= !uses.empty();
  stopped_ |= stops_call(verdict.outcome) || verdict.is(FaultKind::ignored_deny);
  // A package runner that asks its registry is a set-up error of another kind.
  missed_ |= missed && !shows_unfetched_package(what_it_printed(verdict.evidence));
  if (missed) printed_ = what_it_printed(verdict.evidence);
  for (const auto& use : uses) {
    // The C library asks these for names, and does without them.
    cut_off_ |= use.kind == PathUse::Kind::connects && !use.found &&
                !js_search("/(nscd|systemd|sss|avahi-daemon)/|^/dev/log$", use.path.string());
    missed_on_branch_ |= missed && probe.source() == Seed::Source::user && use.kind == PathUse::Kind::reads &&
                         use.path == fs::path(Envelope().project) / ".git/HEAD";
  }
}

std::string Surroundings::code_of(const HookSetup& setup) const {
  auto code = setup.server;
  for (const auto& handler : setup.handlers)
    code += "\n" + handler.command + " " + join(handler.args.value_or(Strings()), " ");
  for (const auto& file : files()) {
    const bool library =
        js_search(R"(/lib/python[^/]*/(?!site-packages/)|/lib/node_modules/npm/)", file.real.string());
    if (!file.system && !library && !script_text(file.real).empty()) code += "\n" + read_file(file.real);
  }
  return code;
}

Strings Surroundings::notes() const {
  if (ran_command_ && !saw_paths_)
    return {
        "This system forbids ptrace, so the hook has only those of your files that --file and --expose "
        "name."};
  constexpr std::size_t most_named = 4;
  auto copied = files_.copied();
  std::erase_if(copied,
                [](const fs::path& file) { return is_code(file) || file.filename() == "package.json"; });
  auto names = mapped(copied | std::views::take(most_named), short_path);
  if (copied.size() > most_named) names.push_back(std::format("{} more", copied.size() - most_named));
  Strings notes;
  if (!names.empty())
    notes.push_back(std::format("The hook was tested with a copy of your {}.", join(names, ", ")));
  if (missed_on_branch_ && !branch_given_) {
    notes.emplace_back(
        "The hook looks at the branch, which is `feature` here. For `main`, add --fixture '.git/HEAD=ref: "
        "refs/heads/main'.");
  }
  return notes;
}

}  // namespace guardfuzz
