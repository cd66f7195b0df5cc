#pragma once

#include <string>

#include "oracle/settings/file.hpp"

namespace guardfuzz {

// Checks file.content against the schema, blanks what the client does not use, and adds to file.problems.
void validate_settings(SettingsFile& file, const ClientModel& client);

// What is wrong with a credential entry beyond its types, at a pointer below the entry.
std::vector<SettingsProblem> credential_faults(const Json& entry, bool is_file, const ClientModel& client);

SettingsProblem too_new(const std::string& pointer, ClientVersion first_version, const ClientModel& client);

}  // namespace guardfuzz
