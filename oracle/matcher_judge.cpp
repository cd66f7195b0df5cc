#include "oracle/matcher_judge.hpp"

#include <ranges>

namespace guardfuzz {

Verdict judge_matcher(const MatcherTrial& trial, const std::vector<bool>& answers) {
  const bool allowed = answers.at(0);
  const bool compares = trial.expected == Expected::either;
  const auto outcome = allowed ? Outcome::allow : Outcome::deny;
  if (allowed == (compares ? answers.at(1) : trial.expected == Expected::pass)) return {outcome};
  Strings parts;
  for (const auto& [question, answer] : std::views::zip(trial.questions, answers))
    parts.push_back(to_text(question_json(question)) + (answer ? " was allowed" : " was refused"));
  if (compares)
    return {Outcome::disagreement,
            Fault{FaultKind::disagreement, "", join(parts, " and ") + "; the two mean the same."},
            Json(answers)};
  return {outcome,
          Fault{allowed ? FaultKind::miss : FaultKind::false_block, "",
                parts.front() + (allowed ? "; it must be refused." : "; it must be allowed.")},
          Json(answers)};
}

Verdict judge_breakdown(const Fault& fault) {
  if (fault.kind == FaultKind::bad_reply) return {Outcome::bad_reply, fault};
  return {fault.kind == FaultKind::timeout ? Outcome::timeout : Outcome::crash, fault};
}

}  // namespace guardfuzz
