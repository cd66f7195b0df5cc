#pragma once

#include <optional>
#include <string>

#include "oracle/hook/handler.hpp"

namespace guardfuzz {

// Why an `if` rule never fires, or fires only by accident.
std::optional<HookProblem> condition_problem(const std::string& condition, const std::string& pointer);

}  // namespace guardfuzz
