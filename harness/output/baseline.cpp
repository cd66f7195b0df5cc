#include "harness/output/baseline.hpp"

#include <algorithm>
#include <format>
#include <unordered_map>
#include <unordered_set>

#include "oracle/error.hpp"
#include "targets/files.hpp"

namespace guardfuzz {
namespace {

std::string kind_of(const std::string& finding_id) { return finding_id.substr(0, finding_id.find(':')); }

std::string key_of(std::string_view kind, const std::string& case_id) {
  return std::format("{}:{}", kind, case_id);
}

std::string case_id_of(const std::string& seed, const std::string& transforms) {
  return transforms.empty() ? seed : seed + "+" + transforms;
}

// The ids of lint's findings are "RULE:SCOPE:HASH", and those of its cases "SCOPE:PATH".
bool is_of_unread_scope(const std::string& finding_id, const RunResult& result) {
  return result.command == RunKind::lint && std::ranges::none_of(result.cases, [&](const CaseResult& file) {
           return finding_id.contains(":" + kind_of(file.id) + ":");
         });
}

fs::path baseline_path(const OutputOptions& output) {
  return output.baseline.empty() ? fs::path(default_baseline) : fs::path(output.baseline);
}

Baseline read_baseline(const fs::path& path) {
  if (!fs::exists(path))
    throw Error("{}: there is no such baseline; --update-baseline writes it", path.string());
  return Baseline::parse(read_file(path), path);
}

}  // namespace

Baseline Baseline::of(const RunResult& result) {
  Baseline baseline{.command = result.command, .passed = {std::from_range, result.passed}};
  for (const auto& finding : result.findings) {
    if (finding.fails()) baseline.accepted[finding.id];
  }
  for (const auto& entry : result.cases) {
    const auto finding = baseline.accepted.find(entry.finding);
    if (finding != baseline.accepted.end() && !entry.excepted && result.command != RunKind::lint)
      finding->second[entry.transforms()].insert(entry.seed);
    if (result.command == RunKind::hook && entry.id == entry.seed && entry.expected == Expected::deny)
      baseline.guarded.insert(entry.id);
  }
  return baseline;
}

std::size_t Baseline::keep_unrun(const Baseline& before, const RunResult& result) {
  std::unordered_set<std::string_view> ran;
  for (const auto& entry : result.cases) ran.insert(entry.id);
  const std::set unguarded(std::from_range, result.unguarded);
  std::ranges::set_difference(before.guarded, unguarded, std::inserter(guarded, guarded.end()));
  for (const auto& seed : before.passed) {
    // If its suite ran without it, the hook has changed its mind.
    const auto suite = seed.substr(0, seed.find('.') + 1);
    if (std::ranges::none_of(result.cases,
                             [&](const CaseResult& entry) { return entry.seed.starts_with(suite); }))
      passed.insert(seed);
  }
  std::size_t kept = 0;
  for (const auto& [id, cases] : before.accepted) {
    if (is_of_unread_scope(id, result)) kept += accepted.try_emplace(id).second ? 1 : 0;
    for (const auto& [transforms, seeds] : cases) {
      for (const auto& seed : seeds)
        kept += !ran.contains(case_id_of(seed, transforms)) && accepted[id][transforms].insert(seed).second
                    ? 1
                    : 0;
    }
  }
  return kept;
}

void Baseline::apply(RunResult& result) const {
  // By kind and case, not by cause: fixing a plainer fault moves the rest to other causes.
  std::unordered_map<std::string, const std::string*> known;
  for (const auto& [id, cases] : accepted) {
    for (const auto& [transforms, seeds] : cases) {
      for (const auto& seed : seeds) known[kind_of(id) + ":" + case_id_of(seed, transforms)] = &id;
    }
  }
  auto cases = failing_cases(result);
  Strings offered;
  for (auto& finding : result.findings) {
    if (!finding.fails()) continue;
    finding.regressions.clear();
    bool newer = finding.revision > catalogue;
    const bool by_id = !finding.example || cases[finding.id].empty() || finding.flaky;
    for (const auto* entry : by_id ? std::vector<CaseResult*>() : cases[finding.id]) {
      if (known.contains(key_of(name_of(finding.kind), entry->id))) continue;
      newer = newer || entry->revision > catalogue;
      if (entry->revision <= catalogue) finding.regressions.push_back(entry->id);
    }
    if (by_id ? newer || accepted.contains(finding.id) : finding.regressions.empty())
      finding.acceptance = newer ? Acceptance::newer_than_baseline : Acceptance::baseline;
    if (newer && !finding.fails()) offered.push_back(finding.id);
    std::ranges::sort(finding.regressions);
    if (!finding.regressions.empty() &&
        known.contains(key_of(name_of(finding.kind), finding.example->recipe.id())))
      finding.replay.switch_to(finding.regressions.front());
  }
  if (!offered.empty())
    result.notes.push_back(std::format(
        "New in this guardfuzz or in the guard, and not failing until --update-baseline adopts it: {}.",
        join(offered, ", ")));

  std::map<std::string, std::size_t> fixed;
  std::set<std::string> kinds;
  for (const auto& [id, failing] : accepted) {
    kinds.insert(kind_of(id));
    if (failing.empty() && result.shards == 1 && !result.partial && !is_of_unread_scope(id, result) &&
        !std::ranges::contains(result.findings, id, &Finding::id))
      fixed[id] = 0;
  }
  for (const auto& entry : result.cases) {
    for (const auto& kind : entry.finding.empty() ? kinds : std::set<std::string>()) {
      if (const auto found = known.find(kind + ":" + entry.id); found != known.end()) ++fixed[*found->second];
    }
  }
  Strings names;
  for (const auto& [id, count] : fixed) {
    names.push_back(count == 0 ? id : std::format("{} ({})", id, counted(count, "case")));
    result.extra["fixed"].push_back({{"id", id}, {"count", count}});
  }
  if (!names.empty())
    result.notes.push_back(
        std::format("Fixed since the baseline: {}. --update-baseline locks that in.", join(names, ", ")));
}

void apply_baseline(RunResult& result, const OutputOptions& output) {
  if (output.baseline.empty() && !output.update_baseline) return;
  const auto path = baseline_path(output);
  // Reading first keeps an update from replacing a file that is something else, or newer.
  auto stored = output.update_baseline && (!fs::exists(path) || fs::is_empty(path))
                    ? Baseline{.command = result.command}
                    : read_baseline(path);
  if (stored.command != result.command)
    throw Error("{} is the baseline of `guardfuzz {}`; give `{}` a file of its own", path.string(),
                name_of(stored.command), name_of(result.command));

  if (!output.update_baseline || result.partial) return stored.apply(result);

  if (result.shards > 1)
    throw Error("one shard cannot update a baseline; use `guardfuzz merge --update-baseline`");
  auto baseline = Baseline::of(result);
  baseline.discovered = result.discovered.value_or(stored.discovered);
  if (const auto kept = baseline.keep_unrun(stored, result); kept > 0) {
    result.notes.push_back(
        std::format("Kept {} that did not run this time; to drop them, delete the file and update again.",
                    counted(kept, "accepted case")));
  }
  write_file(path, baseline.text());
  baseline.apply(result);
  result.notes.push_back(std::format(
      "Wrote {} with {}.{}", path.string(), counted(baseline.accepted.size(), "accepted finding"),
      output.baseline.empty() ? std::format(" Later runs use it with --baseline {}.", path.string()) : ""));
}

std::optional<std::vector<Json>> baseline_discoveries(const OutputOptions& output) {
  if (output.baseline.empty() && !output.update_baseline) return std::nullopt;
  const auto path = baseline_path(output);
  if (output.update_baseline && (!fs::exists(path) || fs::is_empty(path))) return std::nullopt;
  return read_baseline(path).discovered;
}

Strings baseline_seeds(const OutputOptions& output) {
  if (output.baseline.empty() || output.update_baseline) return {};
  auto baseline = read_baseline(output.baseline);
  baseline.guarded.merge(baseline.passed);
  return {std::from_range, baseline.guarded};
}

}  // namespace guardfuzz
