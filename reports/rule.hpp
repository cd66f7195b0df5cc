#pragma once

#include <string>
#include <vector>

#include "oracle/json.hpp"
#include "oracle/place.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

// One of a guard's own rules, as its source shows it.
struct Rule {
  SourcePlace place;
  std::string text;       // its pattern or word or, for a rule that is code, its message
  Strings seeds;          // that the guard stops because of it; none if it was not exercised
  bool shadowed = false;  // another rule answers first wherever it matches
};

// As the JSON report holds them.
Json rules_json(const std::vector<Rule>& rules);
std::vector<Rule> read_rules(const Json& rules);

// "guard.py:3, 7 and rules.yaml:12".
std::string places_text(const std::vector<const Rule*>& rules);
// "12 of 14 rules exercised.", and the places of the others.
std::string rules_summary(const std::vector<Rule>& rules);

}  // namespace guardfuzz
