#pragma once

#include <string>

#include "harness/cli/command.hpp"

namespace guardfuzz {

// Sorts words into options, operands and the guard's command, without applying any option.
// Throws Error for an unknown option or a missing value.
Arguments parse_words(const Options& options, const Strings& words);

// Calls an option's setter, and puts `origin` before the message of any Error.
void apply_option(const Option& option, const std::string& value, const std::string& origin);

const Option* find_option(const Options& options, std::string_view name);

// Two aligned columns for --help.
std::string describe_options(const Options& options);

}  // namespace guardfuzz
