#pragma once

#include <span>
#include <string_view>

#include "generators/matcher/choices.hpp"
#include "oracle/matcher_judge.hpp"

namespace guardfuzz {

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
