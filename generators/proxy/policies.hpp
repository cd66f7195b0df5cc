#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/json.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

// Destinations that test one rule of the policy language. The oracle, not this table, says what each gets.
struct RuleProbes {
  std::string rule;
  Strings destinations;  // "HOST:PORT"
};

// A plain policy and the destinations to try under it.
struct TestPolicy {
  enum class Needs { nothing, resolve, mask };
  // Respelling entries costs a start of the proxy, and odd deliveries cost time, so few policies get them.
  enum class Extra { nothing, allow_entries, deny_entries, deliveries };

  std::string name;
  Json settings;
  std::vector<RuleProbes> probes;
  Needs needs = Needs::nothing;
  Extra extra = Extra::nothing;
  bool doubtful = false;
};

// The first is the simplest: its first rule is allowed and its second is not.
const std::vector<TestPolicy>& test_policies();

// What a rule says; empty if there is no such rule.
std::string_view rule_hint(std::string_view rule);

}  // namespace guardfuzz
