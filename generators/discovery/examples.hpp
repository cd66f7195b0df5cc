#pragma once

#include <vector>

#include "generators/discovery/literal.hpp"
#include "oracle/action.hpp"

namespace guardfuzz::discovery {

// The plain commands that a guard's tests and README show, in order and each once.
std::vector<Action> examples_in(const std::vector<SourceFile>& documents);

}  // namespace guardfuzz::discovery
