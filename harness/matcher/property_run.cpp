#include "harness/matcher/property_run.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "harness/triage/triage.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace property_running {

Finding describe(MatcherProgram& program, const MatcherProperty& property, const MatcherCase& first,
                 const Verdict& first_verdict) {
  // Starting the program costs far more than a question, so each round asks about all of its candidates at
  // once.
  std::map<std::string, Verdict> round;
  const auto simpler = [&](const MatcherCase& current) {
    std::vector<MatcherCase> cases;
    if (first_verdict.timed_out()) return cases;
    for (const auto& record : simpler_records(current.record, property.draw))
      cases.push_back(MatcherCase::recorded(property, record));
    round.clear();
    for (const auto& [each, verdict] : std::views::zip(cases, judge_matcher_cases(program, cases)))
      round[each.id] = verdict;
    return cases;
  };
  const auto attempt = [&](const MatcherCase& each) {
    return round.contains(each.id) ? std::optional(round.at(each.id)) : std::nullopt;
  };
  const auto [smallest, verdict] =
      shrink<MatcherCase>({MatcherCase::recorded(property, first.record), first_verdict}, simpler, attempt);
  const bool flaky =
      repeat(verdict, [&] { return judge_matcher_cases(program, {&smallest, 1}).front(); }).flaky;
  auto finding =
      finding_of(smallest.as_case(), verdict, flaky, std::string(property.name), std::string(property.hint));
  finding.count = 0;
  finding.example_size = smallest.record.size();
  return finding;
}

}  // namespace property_running

MatcherCase MatcherCase::numbered(const MatcherProperty& property, std::uint64_t seed, std::uint64_t number) {
  auto id = std::format("{}/{}", property.name, number);
  Choices choices(Random(seed, id));
  auto trial = property.draw(choices);
  return {std::move(id), choices.record(), std::move(trial)};
}

MatcherCase MatcherCase::recorded(const MatcherProperty& property, const ChoiceRecord& record) {
  Choices choices(record);
  return {std::format("{}/c{}", property.name, format_each(record, "-{}")), record, property.draw(choices)};
}

MatcherCase MatcherCase::named(const std::string& id, std::uint64_t seed) {
  const auto parts = split(id, '/');
  const auto& property = matcher_property(parts.front());
  const auto number = [&](const std::string& digits) {
    const auto value = parse_number<std::size_t>(digits);
    if (parts.size() != 2 || !value) throw Error("there is no case '{}'", id);
    return *value;
  };
  const auto words = split(parts.back(), '-');
  if (words.front() != "c") return numbered(property, seed, number(parts.back()));
  ChoiceRecord record;
  std::transform(words.begin() + 1, words.end(), std::back_inserter(record), number);
  return recorded(property, record);
}

std::vector<Verdict> judge_matcher_cases(MatcherProgram& program, std::span<const MatcherCase> cases) {
  Strings questions;
  for (const auto& each : cases) {
    for (const auto& question : each.trial.questions) questions.push_back(to_text(question_json(question)));
  }
  const auto answers = program.ask(questions);
  std::vector<Verdict> verdicts;
  auto next = answers.allowed.begin();
  for (const auto& each : cases) {
    const auto count = std::ssize(each.trial.questions);
    if (answers.allowed.end() - next < count) {
      verdicts.push_back(judge_breakdown(*answers.breakdown));
      break;
    }
    verdicts.push_back(judge_matcher(each.trial, {next, next + count}));
    next += count;
  }
  return verdicts;
}

RunResult check_property(MatcherProgram& program, const MatcherProperty& property,
                         const std::vector<MatcherCase>& cases) {
  RunResult result;
  const auto verdicts = judge_matcher_cases(program, cases);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const auto& verdict = verdicts[i];
    result.cases.push_back(
        {cases[i].id, std::string(property.name), cases[i].trial.expected, verdict.outcome});
    if (!verdict.fault) continue;
    auto finding = std::ranges::find(result.findings, verdict.fault->kind, &Finding::kind);
    if (finding == result.findings.end())
      finding =
          result.findings.insert(finding, property_running::describe(program, property, cases[i], verdict));
    ++finding->count;
    result.cases.back().finding = finding->id;
  }
  if (verdicts.size() < cases.size()) {
    result.notes.push_back(std::format("{} stopped after {}, since the matcher broke down.", property.name,
                                       counted(verdicts.size(), "case")));
  }
  return result;
}

}  // namespace guardfuzz
