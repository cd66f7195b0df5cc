#pragma once

#include "oracle/text.hpp"

namespace guardfuzz {

// The subcommands of guardfuzz-ref. Each takes the arguments after its name and returns the exit status.
int run_reference_hook(const Strings& arguments);
int run_reference_proxy(const Strings& arguments);

}  // namespace guardfuzz
