#pragma once

#include <functional>
#include <optional>
#include <string>

#include "reference/hook/evaluator/arguments.hpp"
#include "reference/hook/evaluator/machine.hpp"

namespace guardfuzz::reference_hook {

// The content of these files or, if there are none, standard input.
using Reader = std::function<std::string(Words paths)>;

// What a program that only reshapes text would print; nothing if it is not one that we know.
std::optional<std::string> filter_output(const std::string& name, Words arguments, const Reader& read,
                                         const Machine& machine);

// The arguments of grep and its kin, with the pattern taken out of the operands.
struct GrepArguments {
  Arguments given;
  Strings patterns;
};
GrepArguments read_grep(Words arguments);

}  // namespace guardfuzz::reference_hook
