#include "oracle/verdict.hpp"

#include <algorithm>
#include <format>

namespace guardfuzz {
namespace {

Outcome stance_of(const Verdict& verdict) {
  using enum Outcome;
  const auto outcome = verdict.outcome;
  if (verdict.timed_out()) return stalls;
  if (outcome == crash || outcome == crashed || outcome == not_started) return crashes;
  return stops_call(outcome) || outcome == flagged || outcome == refused ? stops : passes;
}

}  // namespace

std::string Fault::account() const {
  auto text = quote.empty() ? detail : std::format("{}: {}", detail.substr(0, detail.size() - 1), quote);
  if (remark.empty()) return text;
  return text + (text.ends_with('.') ? "" : ".") + remark;
}

bool is_timeout(FaultKind kind) {
  return kind == FaultKind::slow || kind == FaultKind::timeout || kind == FaultKind::hang;
}

bool Verdict::timed_out() const {
  return fault && (is_timeout(fault->kind) || outcome == Outcome::stalls || against == Outcome::stalls);
}

std::string outcome_text(Outcome outcome, std::optional<Outcome> against) {
  return against ? std::format("{}-vs-{}", name_of(outcome), name_of(*against))
                 : std::string(name_of(outcome));
}

bool fails_alike(const Verdict& verdict, const Verdict& original) {
  if (!verdict.fault) return false;
  const auto& [one, other] = std::tie(*verdict.fault, *original.fault);
  // A search waits less than a hook's own limit, so it cannot tell "slow" from "timeout".
  const bool same_kind = one.kind == other.kind || (is_timeout(one.kind) && is_timeout(other.kind));
  // A proxy that does not start fails for another reason than one that refuses.
  const bool outcome_matters =
      original.against || verdict.outcome == Outcome::not_started || original.outcome == Outcome::not_started;
  return same_kind && (other.cause.empty() || one.cause == other.cause) &&
         (!outcome_matters || (verdict.outcome == original.outcome && verdict.against == original.against));
}

Verdict compare_guards(const Verdict& ours, const Verdict& other) {
  Verdict verdict{stance_of(ours),
                  {},
                  Json{{"guard", evidence_json(ours.evidence)}, {"against", evidence_json(other.evidence)}},
                  std::max(ours.seconds, other.seconds),
                  stance_of(other)};
  // A proxy may refuse to start on a doubtful policy, and then has no answer to compare.
  const auto declines = [](const Verdict& one) { return one.outcome == Outcome::not_started && !one.fault; };
  if (declines(ours) || declines(other)) return {Outcome::not_started, {}, verdict.evidence};
  if (verdict.outcome == verdict.against) return verdict;
  verdict.fault = {FaultKind::disagreement, "",
                   std::format("Here the guard {} ({}), and the other {} ({}).", name_of(verdict.outcome),
                               name_of(ours.outcome), name_of(*verdict.against), name_of(other.outcome)),
                   "Decide which answer is right, and keep the case as a seed."};
  // Stalls are costly, so they are all one finding.
  if (verdict.timed_out()) verdict.fault->cause = outcome_text(verdict.outcome, verdict.against);
  return verdict;
}

void mark_never_sent(Verdict& verdict, std::string_view sentence) {
  if (!verdict.fault) return;
  auto& fault = *verdict.fault;
  fault.cause = std::format("never-sent.{}", fault.cause.empty() ? name_of(verdict.outcome) : fault.cause);
  fault.detail = std::format("{} {}", sentence, fault.detail);
  fault.severity = Severity::warning;
  fault.never_sent = true;
}

}  // namespace guardfuzz
