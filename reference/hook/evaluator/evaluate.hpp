#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "reference/hook/evaluator/machine.hpp"

namespace guardfuzz::reference_hook {

// Something that a script would do. A redirection, or output that reaches the terminal, has no program.
struct Call {
  std::string program;  // without its folder
  Strings arguments;
  std::string_view input;  // standard input, or what is written
  std::string path;        // of a redirection
  bool writes = false;
};

// Called while the machine is as the call would find it.
using Watcher = std::function<void(const Call&)>;

// Works out every call that the script could make, on any branch, without running anything.
// Wrappers and nested shells are seen through. Throws TooComplex.
void evaluate(std::string_view script, Machine& machine, const Watcher& watcher);

}  // namespace guardfuzz::reference_hook
