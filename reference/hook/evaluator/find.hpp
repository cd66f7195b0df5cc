#pragma once

#include <vector>

#include "reference/hook/evaluator/arguments.hpp"

namespace guardfuzz::reference_hook {

// What a `find` command line would do.
struct Search {
  Strings results;                // patterns that stand for what it could find
  std::vector<Strings> commands;  // of -exec and its kin; -delete is `rm -r {}`
  bool prints_nul = false;
};

Search read_find(Words arguments);

}  // namespace guardfuzz::reference_hook
