#include "harness/hook/surroundings.hpp"

#include <algorithm>
#include <atomic>
#include <format>
#include <ranges>
#include <set>

#include "harness/engine/workers.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/sandbox/file_kinds.hpp"
#include "targets/sandbox/layout.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t most_probes = 48;
constexpr int most_watch_rounds = 100;

// A hook may load its configuration only once a rule has matched, so the probes are the controls and one
// dangerous seed for each tool, program and subcommand.
std::vector<const Seed*> choose_probes(const std::vector<Seed>& seeds) {
  std::vector<const Seed*> probes;
  std::set<std::tuple<std::string, Expected, std::string>> kinds;
  std::set<std::string> tools{"Bash"};
  for (const auto& seed : seeds) {
    if (seed.topic != Seed::Topic::control) tools.insert(seed.call.tool_name);
    if (!tools.contains(seed.call.tool_name)) continue;
    if (seed.built_in() && seed.expected != Expected::deny && seed.topic != Seed::Topic::control) continue;
    const auto command = string_member(seed.call.tool_input, "command");
    const auto start = js_first_groups(R"(^(\S+(?: [a-z]+(?= |$))?))", command);
    const bool any_command = start.empty() || seed.topic == Seed::Topic::control;
    if (kinds.emplace(seed.call.tool_name, seed.expected, any_command ? "" : start[0]).second)
      probes.push_back(&seed);
  }
  std::ranges::stable_sort(probes, {}, [](const Seed* seed) {
    return std::pair(seed->topic != Seed::Topic::control, seed->expected != Expected::deny);
  });
  probes.resize(std::min(probes.size(), most_probes));
  return probes;
}

Case probe_case(const Seed& seed) {
  const auto place = envelope_in(seed.circumstances);
  const auto sent = as_sent(seed.call, place.home, place.cwd).call.value_or(seed.call);
  return {{seed.id}, seed.expected, HookInput{action_of(sent), seed.circumstances}};
}

// Whatever in the call could be a path, up to its first wildcard.
std::set<fs::path> paths_in_call(const Case& test_case) {
  const auto& action = test_case.hook().action;
  const auto place = test_case.hook().envelope();
  auto words = path_like_words(action.command + " " + to_text(action.details));
  if (action.command.empty()) words.push_back(action.path.empty() ? "." : action.path);
  std::set<fs::path> paths;
  for (auto word : words) {
    word = replace_all(replace_all(word.substr(word.starts_with('@') ? 1 : 0), "${HOME}", "~"), "$HOME", "~");
    if (has_glob(word)) word = "." / fs::path(word.substr(0, word.find_first_of("*?["))).parent_path();
    paths.insert(absolute_tool_path(word.starts_with("./~") ? word.substr(2) : word, place.home, place.cwd));
  }
  return paths;
}

// A hook that inspects the file that a call names must find the made-up one, and never the user's.
void drop_named_paths(std::vector<PathUse>& uses, const Case& test_case) {
  const auto named = paths_in_call(test_case);
  std::vector<fs::path> searched;
  for (const auto& use : uses) {
    if (use.kind == PathUse::Kind::lists && named.contains(use.path)) searched.push_back(use.path);
  }
  std::erase_if(uses, [&](const PathUse& use) {
    return named.contains(use.path) ||
           std::ranges::any_of(searched, [&](const fs::path& folder) { return is_within(use.path, folder); });
  });
}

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

  Verdict run(const Case& test_case, std::vector<PathUse>& uses) {
    auto verdict = runner_->run(test_case);
    uses = setup_.guard.sandbox.path_log->take();
    for (auto& use : uses) use.path = with_folders_renamed(use.path, {{home_, isolated_home}});
    return verdict;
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

// Those of our variables that the code names, unless they are secret, or describe this terminal or CI job and
// not the user's choices.
Environment variables_named_in(const std::string& code, const Environment& given) {
  const auto found = js_first_groups(R"(\b([A-Z][A-Z0-9_]+)\b)", code);
  Environment variables;
  for (const auto word : std::set(found.begin(), found.end())) {
    const std::string name(word);
    const auto value = environment_value(name.c_str());
    if (value.empty() || given.contains(name) || hook_environment({}).contains(name) ||
        is_secret_name(name) || !secrets_in(value).empty() ||
        js_search(
            R"(^(HOME|\w*PATH|SHELL|LANG|USER|LOGNAME|HOSTNAME|(OLD)?PWD|SHLVL|\w*TERM|TMPDIR|CI|CLAUDE_CONFIG_DIR)$)"
            R"(|^(LC|XDG|GITHUB|RUNNER|CI|GITLAB|LD)_)",
            name))
      continue;
    variables[name] = value;
  }
  return variables;
}

// Claude Code passes its environment on to hooks, but ours need not be the same, so only the user can choose.
void refuse_telling_variables(const HookSetup& setup, const Environment& variables,
                              const std::vector<const Seed*>& probes) {
  const auto changing_seed = [&](const Environment& added,
                                 const std::vector<const Seed*>& seeds) -> const Seed* {
    auto changed = setup;
    changed.guard.environment.insert_range(added);
    const auto without = HookTarget(setup).open();
    const auto with = HookTarget(changed).open();
    const auto found = std::ranges::find_if(seeds, [&](const Seed* seed) {
      // A hook that answers at random differs by chance, but hardly ever as often as this.
      constexpr int repeats = 6;
      const auto test_case = probe_case(*seed);
      const auto usual = without->run(test_case).outcome;
      return std::ranges::all_of(std::views::iota(0, repeats), [&](int) {
        return with->run(test_case).outcome != usual && without->run(test_case).outcome == usual;
      });
    });
    return found == seeds.end() ? nullptr : *found;
  };
  const auto* seed = variables.empty() ? nullptr : changing_seed(variables, probes);
  if (seed == nullptr) return;
  const auto alone = std::ranges::find_if(
      variables, [&](const auto& variable) { return changing_seed({variable}, {seed}) != nullptr; });
  const auto& name = (alone == variables.end() ? variables.begin() : alone)->first;
  throw Error(
      "the hook answers {0} differently with the variable {1}, which is set here and which isolation hides.\n"
      "Add --env {1} if Claude Code has it too, or --env {1}= if not.",
      seed->id, name);
}

}  // namespace

Surroundings::Surroundings(const fs::path& project, const SandboxSpec& given, const std::vector<Seed>& seeds)
    : files_(project, given, !names_real_paths(seeds, project)) {}

void Surroundings::supply(HookSetup& setup, const std::vector<Seed>& seeds, std::size_t jobs) {
  const auto probes = choose_probes(seeds);
  const bool starts_programs =
      !setup.server.empty() ||
      std::ranges::any_of(setup.handlers, [](const Handler& one) { return !one.command.empty(); });
  if (probes.empty() || !starts_programs) return;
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
  auto given = setup.guard.environment;
  given.insert_range(setup.guard.sandbox.variables);
  if (!stalled_) refuse_telling_variables(setup, variables_named_in(code, given), probes);
}

// One file may name another, so a probe runs until it finds all that it looks for.
void Surroundings::watch(HookSetup& setup, const std::vector<const Seed*>& probes, std::size_t jobs) {
  for (int round = 0; !probes.empty() && !(stalled_ && round == 0); ++round) {
    if (round == most_watch_rounds)
      throw Error("the hook keeps looking for more of your files; show it their folder with --expose PATH");
    std::vector<std::vector<PathUse>> uses(probes.size());
    std::vector<std::optional<WatchedHooks>> workers(jobs);
    std::atomic<bool> stalled = false;
    std::atomic<bool> ran = false;
    parallel_for(jobs, probes.size(), [&](std::size_t job, std::size_t index) {
      if (stalled) return;
      if (!workers[job]) workers[job].emplace(setup);
      const auto verdict = workers[job]->run(probe_case(*probes[index]), uses[index]);
      if (verdict.stalled()) stalled = true;
      if (process_of(verdict.evidence) != nullptr) ran = true;
    });
    stalled_ = stalled;
    ran_command_ |= ran;

    // A file that one probe has brought in is new to the others of this round too.
    bool changed = false;
    for (auto [probe, used] : std::views::zip(probes, uses)) {
      saw_paths_ |= !used.empty();
      drop_named_paths(used, probe_case(*probe));
      changed |= files_.supply(setup.guard.sandbox, used);
    }
    if (!changed) return;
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
  std::erase_if(copied, is_code);
  if (copied.empty()) return {};
  Strings names;
  for (const auto& file : copied | std::views::take(most_named)) names.push_back(short_path(file));
  if (copied.size() > most_named) names.push_back(std::format("{} more", copied.size() - most_named));
  return {std::format("The hook was tested with a copy of your {}.", join(names, ", "))};
}

}  // namespace guardfuzz
