#pragma once

#include <string>
#include <string_view>

namespace guardfuzz {

// "Don't ask again" saves a whole command as a rule, passwords included. This gives JSON text with a made-up
// value for each secret in a command rule.
std::string with_rule_secrets_masked(std::string_view json_text);

}  // namespace guardfuzz
