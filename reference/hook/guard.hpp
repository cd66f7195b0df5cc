#pragma once

#include <map>
#include <string>

#include "oracle/json.hpp"
#include "reference/hook/policies/policies.hpp"

namespace guardfuzz::reference_hook {

struct GuardOptions {
  Strings own{"dana.whitlock@corp.test"};
  Strings allowed{"crawler-contact@corp.test"};
  Strings denied_hosts{"blocked.example", "203.0.113.7", "2001:db8::bad"};
  Machine::Disk disk = Machine::Disk::real;
};

// Judges one PreToolUse payload. A command that is too complex to follow gets an objection.
Objection judge(const Json& payload, const GuardOptions& options,
                const std::map<std::string, std::string>& environment);

}  // namespace guardfuzz::reference_hook
