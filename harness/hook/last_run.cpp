#include "harness/hook/last_run.hpp"

#include <format>
#include <iostream>

#include "harness/engine/workers.hpp"
#include "oracle/json_lines.hpp"
#include "oracle/json_strings.hpp"
#include "reports/fixes.hpp"
#include "targets/files.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/warm/warm_launcher.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t most_retried_for_a_fix = 4;

std::optional<fs::path> last_run_file(const HookJob& job) {
  fs::path cache = environment_value("XDG_CACHE_HOME");
  if (!cache.is_absolute()) cache = fs::path(environment_value("HOME")) / ".cache";
  if (!cache.is_absolute()) return std::nullopt;
  // Only a few bits of the title, since it may hold an own value.
  return cache / "guardfuzz" /
         std::format("last-run-{:016x}-{:02x}.jsonl", stable_hash(fs::current_path().string()),
                     stable_hash(job.title) >> 56U);
}

struct LastFailure {
  std::string fix;
  Case test_case;
  bool still_fails = false;
};

std::vector<LastFailure> read_last_failures(const fs::path& path, const Concealer& concealer) try {
  std::vector<LastFailure> failures;
  for_each_json_line(read_file(path), path, [&](Json row, std::size_t) {
    if (row.at("schema") != 1) return;
    change_strings(row.at("input"), [&](const std::string& text) { return concealer.reveal(text); });
    failures.push_back({row.at("fix"),
                        {{row.at("seed"), row.at("transforms")},
                         parse_enum<Expected>(row.at("expected").get<std::string>()),
                         read_hook_input(row.at("input"))}});
  });
  return failures;
} catch (const std::exception&) {
  return {};
}

}  // namespace

void retry_last_failures(const HookJob& job, const Concealer& concealer) {
  const auto path = last_run_file(job);
  auto failures = path ? read_last_failures(*path, concealer) : std::vector<LastFailure>();
  if (failures.empty()) return;
  HookTarget target(job.setup, [](Sandbox& sandbox) { return std::make_unique<WarmLauncher>(sandbox); });
  Workers(target, job.options.run.jobs).for_each(failures.size(), [&](Runner& runner, std::size_t index) {
    failures[index].still_fails = runner.run(failures[index].test_case).fault.has_value();
  });
  Strings made;
  std::size_t fixes = 0;
  for (const auto cases : failures | std::views::chunk_by([](const auto& one, const auto& next) {
                            return one.fix == next.fix;
                          })) {
    ++fixes;
    if (std::ranges::none_of(cases, &LastFailure::still_fails)) made.push_back(cases.front().fix);
  }
  std::cerr << printable(std::format("Of the last run's fixes, {} of {} now hold on their examples{}{}.",
                                     made.size(), fixes, made.empty() ? "" : ": ", join(made, "; ")))
            << '\n';
}

void remember_failures(const HookJob& job, const RunResult& result) try {
  std::string rows;
  for (const auto& fix : fixes_of(result)) {
    for (const auto* finding : fix.findings | std::views::take(most_retried_for_a_fix)) {
      // A stall would cost a whole time limit, and these others need more than the call.
      if (!finding->example || is_timeout(finding->kind) || finding->kind == FaultKind::fails_open ||
          finding->kind == FaultKind::flood)
        continue;
      const auto& [recipe, expected, input] = *finding->example;
      rows += to_text({{"schema", 1},
                       {"fix", fix.title},
                       {"seed", recipe.seed},
                       {"transforms", recipe.chain},
                       {"expected", name_of(expected)},
                       {"input", input_json(input)}}) +
              "\n";
    }
  }
  const auto path = last_run_file(job);
  if (!path) return;
  fs::remove(*path);
  if (rows.empty()) return;
  fs::create_directories(path->parent_path());
  fs::permissions(path->parent_path(), fs::perms::owner_all);
  write_file(*path, rows);
} catch (const std::runtime_error&) {
  return;
}

}  // namespace guardfuzz
