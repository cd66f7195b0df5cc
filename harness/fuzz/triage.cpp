#include "harness/fuzz/triage.hpp"

#include <algorithm>
#include <format>

namespace guardfuzz {
namespace triaging {

constexpr int most_shrinking_runs = 500;
constexpr int most_shrinking_stalls = 3;
constexpr std::size_t short_list = 40;

// The search waits less than the hook's own limit, so it cannot tell "slow" from "timeout".
bool same_kind(const Verdict& one, const Verdict& other) {
  if (!one.fault) return false;
  // A smaller policy may be refused for a reason of its own.
  if (other.fault->kind == "disagreement" || one.outcome == "not_started" || other.outcome == "not_started")
    return one.outcome == other.outcome;
  return one.fault->kind == other.fault->kind || (is_timeout(*one.fault) && is_timeout(*other.fault));
}

bool waited_out(const Verdict& verdict) {
  return is_timeout(*verdict.fault) || verdict.outcome.contains("stalls");
}

}  // namespace triaging

bool Triage::is_explained(const std::string& input) const {
  const auto traits = space_.traits(input);
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(explained_,
                             [&](const auto& needs) { return std::ranges::includes(traits, needs); });
}

Triage::Failure Triage::shrink(FuzzRunner& runner, Failure failure, Strings& path) const {
  std::set<std::string> tried{failure.input};
  int runs = 0;
  int stalls = 0;
  std::size_t resume_at = 0;
  for (bool moved = true; std::exchange(moved, false);) {
    path.push_back(failure.input);
    auto candidates = space_.simpler(failure.input);
    // In a long list, what came before the last success has just failed in nearly the same form.
    const auto first = candidates.size() > triaging::short_list ? resume_at : 0;
    for (std::size_t step = 0; step < candidates.size(); ++step) {
      resume_at = (first + step) % candidates.size();
      auto& candidate = candidates[resume_at];
      const auto test_case = tried.insert(candidate).second ? space_.build(candidate) : std::nullopt;
      if (!test_case || handlers_.known_to_pass(*test_case)) continue;
      if (++runs > triaging::most_shrinking_runs || stalls >= triaging::most_shrinking_stalls ||
          handlers_.out_of_time())
        return failure;
      auto verdict = runner.run(*test_case);
      if (verdict.fault && triaging::waited_out(verdict)) ++stalls;
      moved = triaging::same_kind(verdict, failure.verdict) &&
              verdict.fault->cause == failure.verdict.fault->cause;
      if (!moved) continue;
      failure = {std::move(candidate), std::move(verdict)};
      break;
    }
  }
  return failure;
}

std::optional<Triage::Failure> Triage::confirm(FuzzRunner& runner, const Failure& failure) const {
  if (triaging::waited_out(failure.verdict)) {
    // What outlasted the search's patience may have to grow to outlast the whole limit.
    for (std::optional input = failure.input; input; input = space_.grown(*input)) {
      const auto test_case = space_.build(*input);
      if (!test_case) break;
      auto verdict = runner.confirm(*test_case);
      if (triaging::same_kind(verdict, failure.verdict)) return Failure{*input, std::move(verdict)};
      if (handlers_.out_of_time() || is_explained(*input)) break;
    }
    return {};
  }
  std::optional<Failure> confirmed;
  bool flaky = false;
  for (int attempt = 0; attempt < 2; ++attempt) {
    auto verdict = runner.confirm(*space_.build(failure.input));
    if (triaging::same_kind(verdict, failure.verdict)) {
      confirmed = {failure.input, std::move(verdict)};
    } else {
      flaky = true;
    }
  }
  if (confirmed) confirmed->flaky = flaky;
  return confirmed;
}

Finding Triage::describe(Failure failure) const {
  auto& fault = *failure.verdict.fault;
  if (failure.flaky) {
    fault.cause = unstable_cause;
    fault.hint = unstable_hint;
  }
  space_.explain(failure.input, fault);
  if (fault.cause.empty()) fault.cause = failure.verdict.outcome;
  const auto example = space_.build(failure.input);
  return {.id = fault.kind + ":" + fault.cause,
          .kind = fault.kind,
          .cause = fault.cause,
          .severity = fault.severity,
          .detail = fault.detail,
          .hint = fault.hint,
          .count = 0,
          .flaky = failure.flaky,
          .example = example,
          .outcome = failure.verdict.outcome,
          .reply = failure.verdict.reply,
          .example_size = to_text(example->input).size()};
}

std::string Triage::count_under(const std::string& key) {
  const auto known = ids_.find(key);
  if (known == ids_.end()) return "";
  auto& finding = findings_.at(known->second);
  ++finding.count;
  return finding.id;
}

std::string Triage::examine(FuzzRunner& runner, const std::string& input, const Verdict& verdict) {
  // Where the answer itself names the cause, or the input has no parts to blame, shrinking tells nothing new.
  const auto& fault = *verdict.fault;
  const bool named = !fault.cause.empty() || space_.traits(input).empty();
  const auto key = join({fault.kind, fault.cause, verdict.outcome}, "\n");
  if (const std::scoped_lock lock(mutex_); named && ids_.contains(key)) return count_under(key);

  Strings path;
  const Failure original{input, verdict};
  const auto shrunk = shrink(runner, original, path);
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
  auto finding = describe(*confirmed);
  const auto id = finding.id;
  if (!findings_.contains(id)) {
    handlers_.found(finding, confirmed->input);
    findings_.emplace(id, std::move(finding));
  }
  ids_[named ? key : id] = id;
  return count_under(named ? key : id);
}

std::size_t Triage::count() const {
  const std::scoped_lock lock(mutex_);
  return findings_.size();
}

void Triage::add_to(RunResult& result) const {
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
