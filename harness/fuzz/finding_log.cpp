#include "harness/fuzz/finding_log.hpp"

#include <algorithm>
#include <format>

namespace guardfuzz {
namespace triaging {

constexpr int most_shrinking_runs = 500;
constexpr int most_shrinking_stalls = 3;
constexpr std::size_t short_list = 40;

}  // namespace triaging

bool FindingLog::is_explained(const std::string& input) const {
  const auto traits = space_.traits(input);
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(explained_,
                             [&](const auto& needs) { return std::ranges::includes(traits, needs); });
}

// `path` gets each input on the way.
FindingLog::Found FindingLog::smallest(FuzzRunner& runner, const Found& failure, Strings& path) const {
  std::set<std::string> tried{failure.input};
  int runs = 0;
  int stalls = 0;
  Strings listed;
  const auto simpler = [&](const std::string& input) {
    path.push_back(input);
    const auto resume_at = std::ranges::find(listed, input) - listed.begin();
    auto candidates = listed = space_.simpler(input);
    // In a long list, what came before the last success has just failed in nearly the same form.
    if (candidates.size() > triaging::short_list)
      std::ranges::rotate(candidates, candidates.begin() + resume_at % std::ssize(candidates));
    return candidates;
  };
  const auto attempt = [&](const std::string& input) -> std::optional<Verdict> {
    if (runs >= triaging::most_shrinking_runs || stalls >= triaging::most_shrinking_stalls ||
        handlers_.out_of_time())
      return {};
    const auto test_case = tried.insert(input).second ? space_.build(input) : std::nullopt;
    if (!test_case || handlers_.known_to_pass(*test_case)) return {};
    auto verdict = runner.run(*test_case);
    ++runs;
    if (verdict.timed_out()) ++stalls;
    return verdict;
  };
  return shrink(failure, simpler, attempt);
}

std::optional<FindingLog::Confirmed> FindingLog::confirm(FuzzRunner& runner, const Found& failure) const {
  // What outlasted the search's patience may have to grow to outlast the whole limit.
  for (std::optional input = failure.input; input && space_.build(*input); input = space_.grown(*input)) {
    const auto [again, flaky] =
        repeat(failure.verdict, [&] { return runner.confirm(*space_.build(*input)); });
    if (again) return Confirmed{{*input, *again}, flaky};
    if (!failure.verdict.timed_out() || handlers_.out_of_time() || is_explained(*input)) break;
  }
  return {};
}

std::string FindingLog::count_under(const std::string& key) {
  const auto known = ids_.find(key);
  if (known == ids_.end()) return "";
  auto& finding = findings_.at(known->second);
  ++finding.count;
  return finding.id;
}

std::string FindingLog::examine(FuzzRunner& runner, const std::string& input, const Verdict& verdict) {
  // Where the answer itself names the cause, or the input has no parts to blame, shrinking tells nothing new.
  const auto& fault = *verdict.fault;
  const bool named = !fault.cause.empty() || space_.traits(input).empty();
  const auto key = std::format("{}\n{}\n{}", name_of(fault.kind), fault.cause,
                               outcome_text(verdict.outcome, verdict.against));
  if (const std::scoped_lock lock(mutex_); named && ids_.contains(key)) return count_under(key);

  Strings path;
  const Found original{input, verdict};
  const auto shrunk = smallest(runner, original, path);
  auto confirmed = confirm(runner, shrunk);
  // Shrinking may have followed a failure that came by chance, or only warm, away from a certain one.
  if ((!confirmed || confirmed->flaky) && shrunk.input != input && !is_explained(input)) {
    if (auto whole = confirm(runner, original); whole && (!confirmed || !whole->flaky)) {
      confirmed = std::move(whole);
      path = {input};
    }
  }

  // Another worker may have got there first.
  const bool explained = is_explained(input);
  const std::scoped_lock lock(mutex_);
  if (!confirmed) {
    if (!explained) ++unconfirmed_;
    return "";
  }
  for (const auto& step : path) {
    auto needs = confirmed->flaky ? InputSpace::Traits() : space_.needs(step, fault);
    if (!needs.empty()) explained_.push_back(std::move(needs));
  }
  auto& shown = confirmed->verdict;
  if (confirmed->flaky) blame_chance(*shown.fault);
  space_.explain(confirmed->input, *shown.fault);
  auto finding = finding_of(*space_.build(confirmed->input), shown, confirmed->flaky,
                            outcome_text(shown.outcome, shown.against), "");
  finding.count = 0;
  const auto id = finding.id;
  if (!findings_.contains(id)) {
    handlers_.found(finding, confirmed->input);
    findings_.emplace(id, std::move(finding));
  }
  ids_[named ? key : id] = id;
  return count_under(named ? key : id);
}

std::size_t FindingLog::count() const {
  const std::scoped_lock lock(mutex_);
  return findings_.size();
}

void FindingLog::add_to(RunResult& result) const {
  const std::scoped_lock lock(mutex_);
  for (const auto& [id, finding] : findings_) {
    if (!std::ranges::contains(result.findings, id, &Finding::id)) result.findings.push_back(finding);
  }
  sort_findings(result.findings);
  if (findings_.size() >= most_findings)
    result.notes.push_back(std::format("The search stopped at {} findings.", most_findings));
  if (unconfirmed_ > 0) {
    result.notes.push_back(std::format(
        "Left out: {} that failed during the search, but not in a fresh process with the full time limit.",
        counted(unconfirmed_, "case")));
  }
}

}  // namespace guardfuzz
