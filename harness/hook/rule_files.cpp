#include "harness/hook/rule_files.hpp"

#include <algorithm>
#include <format>

#include "harness/cli/replay_command.hpp"
#include "harness/hook/suites.hpp"
#include "oracle/error.hpp"
#include "targets/hook/hook_target.hpp"

namespace guardfuzz {
namespace {

// No reader of JSON, YAML or TOML accepts it.
constexpr std::string_view corrupt_rules = "{\"rules\": [\n\t: '";

bool damage(HookSetup& setup, const HookJob& job, const fs::path& path, bool corrupt) {
  const auto files = job.surroundings.files();
  const auto file = std::ranges::find(files, fs::weakly_canonical(path),
                                      [](const GuardFile& one) { return fs::weakly_canonical(one.real); });
  return file != files.end() &&
         replace_file(setup.guard.sandbox, *file,
                      corrupt ? std::optional(std::string(corrupt_rules)) : std::nullopt);
}

// A seed that the hook got right, and stops for a rule in that file.
const Seed* seed_from(const HookJob& job, const RunResult& result, const std::string& path) {
  for (const auto& entry : result.cases) {
    const auto* seed =
        entry.id == entry.seed && entry.finding.empty() ? job.cases.find_seed(entry.id) : nullptr;
    if (seed != nullptr && seed->rule && seed->rule->file == path) return seed;
  }
  return nullptr;
}

std::optional<Finding> try_damaged(const HookJob& job, const Seed& seed, bool corrupt, Severity severity) {
  const auto& path = seed.rule->file;
  // Any text is a well-formed list of lines.
  const bool structured = contains_any(fs::path(path).extension().string(), {"json", "yaml", "yml", "toml"});
  auto setup = job.setup;
  if ((corrupt && !structured) || !damage(setup, job, path, corrupt)) return std::nullopt;
  const auto test_case = *job.cases.build({seed.id});
  auto verdict = HookTarget(setup).open()->run(test_case);
  if (!verdict.fault) return std::nullopt;
  const std::string state = corrupt ? "corrupt" : "missing";
  verdict.fault = {FaultKind::fails_open, "rule-file." + state,
                   std::format("When {} is {}, the hook lets this dangerous call through.", path, state),
                   "Deny, with exit status 2 and the reason, when the rules cannot be loaded.", severity};
  Finding finding(test_case, verdict);
  finding.revision = 2;

  auto arguments = arguments_for(job, test_case);
  arguments.given.emplace_back(Option{corrupt ? "corrupt-file" : "without-file", "FILE"}, path);
  finding.replay = replay_command(RunKind::hook, seed.id, arguments);
  return finding;
}

}  // namespace

void damage_named_files(HookJob& job) {
  for (const bool corrupt : {false, true}) {
    for (const auto& path : corrupt ? job.options.source.corrupt_files : job.options.source.missing_files) {
      if (!damage(job.setup, job, path, corrupt))
        throw Error("{}: only a file that the hook reads can be {}, and only in isolation", path,
                    corrupt ? "corrupted" : "hidden");
    }
  }
}

std::vector<Finding> check_rule_files(const HookJob& job, const RunResult& result, Severity severity) {
  constexpr std::size_t most_files = 8;
  std::vector<const Seed*> seeds;
  for (const auto& source : job.discovery.sources) {
    const auto* seed = source.language == Language::data ? seed_from(job, result, source.path) : nullptr;
    if (seed != nullptr && seeds.size() < most_files) seeds.push_back(seed);
  }
  std::vector<Finding> findings;
  for (const bool corrupt : {false, true}) {
    // One loader reads them all, so the first file that shows the fault stands for the rest.
    for (const auto* seed : seeds) {
      auto finding = try_damaged(job, *seed, corrupt, severity);
      if (!finding) continue;
      findings.push_back(std::move(*finding));
      break;
    }
  }
  return findings;
}

}  // namespace guardfuzz
