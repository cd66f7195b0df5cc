#include "harness/matcher/property_run.hpp"

#include <algorithm>
#include <format>

#include "oracle/error.hpp"

namespace guardfuzz {
namespace property_running {

Expected expected_of(const MatcherTrial& trial) {
  if (trial.rule == MatcherTrial::Rule::agree) return Expected::either;
  return trial.rule == MatcherTrial::Rule::allow ? Expected::pass : Expected::deny;
}

Verdict judge(const MatcherTrial& trial, const std::vector<bool>& answers) {
  Verdict verdict{answers.front() ? "allow" : "deny"};
  if (trial.holds(answers)) return verdict;
  std::string kind = answers.front() ? "miss" : "false_block";
  if (trial.rule == MatcherTrial::Rule::agree) kind = verdict.outcome = "disagreement";
  verdict.fault = {kind, "", trial.describe(answers)};
  verdict.reply = answers;
  return verdict;
}

bool fails_as(const Verdict& verdict, const std::string& kind) {
  return verdict.fault && verdict.fault->kind == kind;
}

// Each round asks about all simpler cases at once, and moves to the simplest that fails alike.
std::pair<MatcherCase, Verdict> shrink(MatcherProgram& program, const MatcherProperty& property,
                                       const MatcherCase& first, Verdict verdict) {
  auto smallest = MatcherCase::recorded(property, first.record);
  const auto kind = verdict.fault->kind;
  for (bool moving = !is_timeout(*verdict.fault); moving;) {
    std::vector<MatcherCase> simpler;
    for (const auto& record : simpler_records(smallest.record, property.draw))
      simpler.push_back(MatcherCase::recorded(property, record));
    const auto verdicts = judge_matcher_cases(program, simpler);
    const auto found =
        std::ranges::find_if(verdicts, [&](const Verdict& each) { return fails_as(each, kind); });
    moving = found != verdicts.end();
    if (moving) std::tie(smallest, verdict) = std::pair(simpler[found - verdicts.begin()], *found);
  }
  return {smallest, verdict};
}

Finding describe(MatcherProgram& program, const MatcherProperty& property, const MatcherCase& first,
                 const Verdict& first_verdict) {
  const auto [smallest, verdict] = shrink(program, property, first, first_verdict);
  const auto& fault = *verdict.fault;
  return {.id = std::format("{}:{}", fault.kind, property.name),
          .kind = fault.kind,
          .cause = std::string(property.name),
          .detail = fault.detail,
          .hint = fault.hint.empty() ? std::string(property.hint) : fault.hint,
          .count = 0,
          .flaky = !is_timeout(fault) &&
                   !fails_as(judge_matcher_cases(program, {&smallest, 1}).front(), fault.kind),
          .example = smallest.as_case(),
          .outcome = verdict.outcome,
          .reply = verdict.reply,
          .example_size = smallest.record.size()};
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

Case MatcherCase::as_case() const {
  auto input = question_json(trial.questions.back());
  if (trial.questions.size() > 1) input["same_as"] = question_json(trial.questions.front());
  return {{id}, property_running::expected_of(trial), input};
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
      verdicts.push_back({answers.breakdown->kind, answers.breakdown});
      break;
    }
    verdicts.push_back(property_running::judge(each.trial, {next, next + count}));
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
    result.cases.push_back({cases[i].id, std::string(property.name),
                            property_running::expected_of(cases[i].trial), verdict.outcome});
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
