#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generators/matcher/choices.hpp"
#include "oracle/matcher_question.hpp"

namespace guardfuzz {

// One test of a property: what to ask, and what the answers must be.
struct MatcherTrial {
  enum class Rule { refuse, allow, agree };

  Rule rule = Rule::refuse;
  std::vector<MatcherQuestion> questions;  // two if they must agree, else one

  [[nodiscard]] bool holds(const std::vector<bool>& answers) const;
  // The questions, the answers, and what they should have been, on one line.
  [[nodiscard]] std::string describe(const std::vector<bool>& answers) const;
};

struct MatcherProperty {
  std::string_view name;
  bool about_hosts;  // otherwise values
  std::string_view hint;
  MatcherTrial (*draw)(Choices& choices);
};

std::span<const MatcherProperty> matcher_properties();
// Throws an Error that lists the names.
const MatcherProperty& matcher_property(std::string_view name);

}  // namespace guardfuzz
