#pragma once

#include <string>

#include "reference/hook/evaluator/arguments.hpp"
#include "reference/hook/evaluator/machine.hpp"

namespace guardfuzz::reference_hook {

std::string echo_output(Words arguments);
// The format comes first. Widths are ignored, except for padding with zeros.
std::string printf_output(Words operands, const Machine& machine);

}  // namespace guardfuzz::reference_hook
