#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "generators/matcher/properties.hpp"
#include "reports/run_result.hpp"
#include "targets/matcher/matcher_program.hpp"

namespace guardfuzz {

// A trial with its name: "PROPERTY/N" is the seed's Nth, and "PROPERTY/c-1-0-2" has those choices.
struct MatcherCase {
  std::string id;
  ChoiceRecord record;
  MatcherTrial trial;

  static MatcherCase numbered(const MatcherProperty& property, std::uint64_t seed, std::uint64_t number);
  static MatcherCase recorded(const MatcherProperty& property, const ChoiceRecord& record);
  // Throws Error for an id of neither form.
  static MatcherCase named(const std::string& id, std::uint64_t seed);

  [[nodiscard]] Case as_case() const { return {{id}, trial.expected, trial.questions}; }
};

// One verdict for each leading case. They stop with the first case on which the matcher breaks down.
std::vector<Verdict> judge_matcher_cases(MatcherProgram& program, std::span<const MatcherCase> cases);

// Runs the cases, all of one property, and gives each kind of fault one finding with its smallest case.
RunResult check_property(MatcherProgram& program, const MatcherProperty& property,
                         const std::vector<MatcherCase>& cases);

}  // namespace guardfuzz
