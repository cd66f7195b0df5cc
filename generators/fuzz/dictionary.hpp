#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/text.hpp"

namespace guardfuzz {

// Text that leads a regular expression into a repeated group, and one round of that group.
struct Repetition {
  std::string lead;
  std::string unit;

  auto operator<=>(const Repetition&) const = default;
};

// What a guard's source code looks for.
struct Dictionary {
  Strings words;  // short, of printable ASCII, and none like a secret
  std::vector<Repetition> repetitions;
};

// From the string literals and patterns in Python, JavaScript or shell code. A pattern gives text that
// matches it. The reading is rough, since a useless word costs only time.
Dictionary dictionary_of(std::string_view source);

}  // namespace guardfuzz
