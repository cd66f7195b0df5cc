#pragma once

#include "oracle/case.hpp"

namespace guardfuzz {

// One test of a property. With `either`, there are two questions, and their answers must agree.
struct MatcherTrial {
  Expected expected = Expected::deny;
  MatcherInput questions;
};

// `answers` says for each question whether the matcher allowed it.
Verdict judge_matcher(const MatcherTrial& trial, const std::vector<bool>& answers);
// For a matcher that gave no answer.
Verdict judge_breakdown(const Fault& fault);

}  // namespace guardfuzz
