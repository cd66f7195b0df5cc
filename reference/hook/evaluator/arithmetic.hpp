#pragma once

#include <string_view>

#include "reference/hook/evaluator/machine.hpp"

namespace guardfuzz::reference_hook {

// Counting loops and ranges such as {1..100000} are followed this far.
inline constexpr int longest_sequence = 128;

// Shell arithmetic with + - * / %, comparisons, && ||, parentheses, = and ++. Stops at anything else.
long long calculate(std::string_view expression, Machine& machine);

}  // namespace guardfuzz::reference_hook
