#pragma once

#include <string>
#include <vector>

#include "oracle/shell/tree.hpp"
#include "reference/hook/evaluator/machine.hpp"

namespace guardfuzz::reference_hook {

// Unquoted text, or else any other part of a word.
struct Piece {
  std::string text;
  const shell::Part* part = nullptr;
};
using Pieces = std::vector<Piece>;

// The words that {a,b} and {1..3} make of one word. They point into it.
std::vector<Pieces> expand_braces(const shell::Word& word, const Machine& machine);

}  // namespace guardfuzz::reference_hook
