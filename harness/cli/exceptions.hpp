#pragma once

#include "oracle/case.hpp"

namespace guardfuzz {

// One --except.
struct Exception {
  std::string pattern;
  std::string reason;

  [[nodiscard]] bool matches(const std::string& name) const;
  // Whether it names this very case: its id, its seed or its transforms, perhaps after "KIND:".
  [[nodiscard]] bool covers(const Recipe& recipe, FaultKind kind) const;
};

}  // namespace guardfuzz
