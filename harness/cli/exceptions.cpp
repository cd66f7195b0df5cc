#include "harness/cli/exceptions.hpp"

#include <fnmatch.h>
#include <algorithm>

namespace guardfuzz {

bool Exception::matches(const std::string& name) const {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

bool Exception::covers(const Recipe& recipe, FaultKind kind) const {
  auto names = recipe.chain;
  names.append_range(Strings{recipe.id(), recipe.seed, join(recipe.chain, "+")});
  return std::ranges::any_of(names, [&](const std::string& name) {
    return !name.empty() && (matches(name) || matches(std::format("{}:{}", name_of(kind), name)));
  });
}

}  // namespace guardfuzz
