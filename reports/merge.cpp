#include "reports/merge.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

// Shards may run in checkouts at different places.
Strings without_folders(const std::string& guard) {
  auto words = split(guard, ' ');
  for (auto& word : words) word.erase(0, word.rfind('/') + 1);
  return words;
}

// Counts add up and lists are united. Of anything else, the first shard's stands.
void add_extra(Json& whole, const Json& part) {
  if (whole.is_null()) {
    whole = part;
  } else if (whole.is_number_unsigned() && part.is_number_unsigned()) {
    whole = whole.get<std::uint64_t>() + part.get<std::uint64_t>();
  } else if (whole.is_array() && part.is_array()) {
    for (const auto& item : part) {
      if (std::find(whole.begin(), whole.end(), item) == whole.end()) whole.push_back(item);
    }
  } else if (whole.is_object() && part.is_object()) {
    for (const auto& [key, value] : part.items()) add_extra(whole[key], value);
  }
}

void check_complete(const std::vector<RunResult>& shards) {
  const auto& first = shards.at(0);
  std::vector<int> seen(first.shards + 1);
  for (const auto& shard : shards) {
    if (std::tie(shard.command, shard.shards, shard.fingerprint) !=
            std::tie(first.command, first.shards, first.fingerprint) ||
        without_folders(shard.guard) != without_folders(first.guard)) {
      throw Error(
          "the reports are not shards of one run: their commands, guards, options, versions or shard counts "
          "differ");
    }
    if (++seen[shard.shard] > 1) throw Error("shard {}/{} is given twice", shard.shard, shard.shards);
  }
  Strings missing;
  for (std::size_t index = 1; index <= first.shards; ++index) {
    if (seen[index] == 0) missing.push_back(std::format("{}/{}", index, first.shards));
  }
  if (!missing.empty()) throw Error("missing: shard {}", join(missing, ", "));
}

void absorb(Finding& whole, Finding part, bool counts_cases) {
  const auto rank = [](const Finding& finding) {
    return finding.example ? example_rank(finding.example->recipe, finding.example_size)
                           : std::tuple(SIZE_MAX, std::size_t{0}, std::string());
  };
  if (rank(part) < rank(whole)) std::swap(whole, part);
  if (counts_cases && part.example) whole.count += part.count;
  if (whole.remedy && part.remedy && whole.remedy->id == part.remedy->id)
    whole.remedy->places.append_range(part.remedy->places);
  whole.flaky = whole.flaky || part.flaky;
  if (!part.accepted()) whole.acceptance = Acceptance::none;
  whole.regressions.append_range(part.regressions);
  std::ranges::sort(whole.regressions);
}

}  // namespace

RunResult merge_shards(std::vector<RunResult> shards) {
  check_complete(shards);
  std::ranges::sort(shards, {}, &RunResult::shard);
  RunResult merged{.command = shards[0].command, .guard = shards[0].guard, .source = shards[0].source};
  if (shards.size() == 1) return std::move(shards[0]);
  merged.unguarded = shards[0].unguarded;
  merged.passed = shards[0].passed;
  merged.rules = shards[0].rules;
  merged.discovered = shards[0].discovered;
  std::map<std::string, Finding> findings;
  for (auto& shard : shards) {
    for (auto& finding : shard.findings) {
      // A finding about the set-up is made by each shard, and counts no case.
      const bool counts_cases = std::ranges::contains(shard.cases, finding.id, &CaseResult::finding);
      const auto [entry, added] = findings.try_emplace(finding.id, finding);
      if (!added) absorb(entry->second, std::move(finding), counts_cases);
    }
    std::ranges::move(shard.cases, std::back_inserter(merged.cases));
    shard.cases = {};
    for (auto& note : shard.notes) {
      if (!std::ranges::contains(merged.notes, note)) merged.notes.push_back(std::move(note));
    }
    add_extra(merged.extra, shard.extra);
    // Percentiles do not add up, so the shard with the slowest case speaks for all.
    if (shard.latency && (!merged.latency || shard.latency->slowest > merged.latency->slowest))
      merged.latency = shard.latency;
    merged.seconds = std::max(merged.seconds, shard.seconds);
  }
  // What is fixed depends on the baseline that is given now.
  merged.extra.erase("fixed");
  std::ranges::sort(merged.cases, {}, &CaseResult::id);
  for (auto& [id, finding] : findings) merged.findings.push_back(std::move(finding));
  sort_findings(merged.findings);
  return merged;
}

}  // namespace guardfuzz
