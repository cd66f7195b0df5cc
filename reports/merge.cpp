#include "reports/merge.hpp"

#include <algorithm>
#include <map>

#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

void check_complete(const std::vector<RunResult>& shards) {
  const auto& first = shards.at(0);
  std::vector<int> seen(first.shards + 1);
  for (const auto& shard : shards) {
    if (std::tie(shard.command, shard.shards, shard.fingerprint) !=
        std::tie(first.command, first.shards, first.fingerprint)) {
      throw Error(
          "the reports are not shards of one run: their commands, options, versions or shard counts differ");
    }
    if (++seen[shard.shard] > 1) throw Error("shard {}/{} is given twice", shard.shard, shard.shards);
  }
  Strings missing;
  for (std::size_t index = 1; index <= first.shards; ++index) {
    if (seen[index] == 0) missing.push_back(fmt::format("{}/{}", index, first.shards));
  }
  if (!missing.empty()) throw Error("missing: shard {}", join(missing, ", "));
}

void absorb(Finding& whole, Finding part, bool counts_cases) {
  const auto rank = [](const Finding& finding) {
    return finding.example ? std::tuple(finding.example->recipe.chain.size(), finding.example_size,
                                        finding.example->recipe.id())
                           : std::tuple(SIZE_MAX, std::size_t{0}, std::string());
  };
  if (rank(part) < rank(whole)) std::swap(whole, part);
  if (counts_cases && part.example) whole.count += part.count;
  whole.flaky = whole.flaky || part.flaky;
  if (part.accepted.empty()) whole.accepted.clear();
  whole.regressions.insert(whole.regressions.end(), part.regressions.begin(), part.regressions.end());
  std::ranges::sort(whole.regressions);
}

}  // namespace

RunResult merge_shards(std::vector<RunResult> shards) {
  check_complete(shards);
  std::ranges::sort(shards, {}, &RunResult::shard);
  RunResult merged{.command = shards[0].command, .guard = shards[0].guard, .source = shards[0].source};
  if (shards.size() == 1) return std::move(shards[0]);
  std::map<std::string, Finding> findings;
  for (auto& shard : shards) {
    for (auto& finding : shard.findings) {
      // A finding about the set-up is made by each shard, and counts no case.
      const bool counts_cases = std::ranges::count(shard.cases, finding.id, &CaseResult::finding) > 0;
      const auto [entry, added] = findings.try_emplace(finding.id, finding);
      if (!added) absorb(entry->second, std::move(finding), counts_cases);
    }
    std::ranges::move(shard.cases, std::back_inserter(merged.cases));
    shard.cases = {};
    for (auto& note : shard.notes) {
      // Each shard times the hook on its own cases; the first speaks for all.
      const bool timing = shard.shard > 1 && note.starts_with("Each tool call waits");
      if (!timing && std::ranges::count(merged.notes, note) == 0) merged.notes.push_back(std::move(note));
    }
    merged.seconds = std::max(merged.seconds, shard.seconds);
  }
  std::ranges::sort(merged.cases, {}, &CaseResult::id);
  for (auto& [id, finding] : findings) merged.findings.push_back(std::move(finding));
  sort_findings(merged.findings);
  return merged;
}

}  // namespace guardfuzz
