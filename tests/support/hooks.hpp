#pragma once

#include <string>

#include "oracle/json.hpp"
#include "oracle/text.hpp"

namespace guardfuzz::testing {

// A sh hook that runs `on_match` if the payload, in $payload, matches a `case` pattern.
std::string sh_hook(const std::string& pattern, const std::string& on_match = "exit 2");

// A reply with that permissionDecision and, if given, updatedInput, as a command that prints it.
std::string print_decision(const std::string& decision, const Json& updated_input = nullptr);

Strings finding_ids(const Json& report);
// Throws if there is none.
const Json& entry_with_id(const Json& list, const std::string& id);

// Whether any process has this text in its command line.
bool is_running(const std::string& marker);

}  // namespace guardfuzz::testing
