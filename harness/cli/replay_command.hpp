#pragma once

#include <string>

#include "harness/cli/command.hpp"

namespace guardfuzz {

// An --env value as it is safe to write down: one taken from our environment may be a secret, so only its
// name.
std::string env_for_storage(const std::string& setting);

// `words`, then the options given less those `left_out` (separated by spaces) and those about output, then
// the guard.
std::string repeated_command(Strings words, const Arguments& arguments, std::string_view left_out);

// "guardfuzz replay ID --target COMMAND", the options that shape a case, and the guard.
std::string replay_command(const std::string& command, const std::string& case_id,
                           const Arguments& arguments);

// The same command for another case; `replay` itself if replay_command() did not make it.
std::string replay_of_other(const std::string& replay, const std::string& case_id,
                            const std::string& other_id);

}  // namespace guardfuzz
