#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/settings/network.hpp"

namespace guardfuzz {

// An entry in quotes, fit to print: user-info, a path and a query are left out, since they may be secret.
std::string shown_entry(std::string_view entry);
inline ProblemSubject entry_subject(const std::string& entry) {
  return {entry, ProblemSubject::Kind::domain_entry};
}

// What the writer of an entry most likely meant, whatever list it is in. Two readings if it is ambiguous.
std::vector<HostPattern> intended_patterns(std::string_view entry);

// "[::1] on port 443 and [::1:443] on every port", or "nothing".
std::string describe_patterns(const std::vector<HostPattern>& patterns);

// Empty if the entry matches what it appears to. The correction is a whole item for the entry's list.
std::optional<SettingsProblem> diagnose_entry(const DomainEntry& entry, const ClientModel& client);
std::optional<SettingsProblem> diagnose_inject_entry(const Setting& entry);

}  // namespace guardfuzz
