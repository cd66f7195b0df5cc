#pragma once

#include "harness/audit/job.hpp"

namespace guardfuzz {

// What a repository's own settings could take away from these, each with the setting that prevents it.
Strings loosenable_by_repository(const AuditJob& job);

}  // namespace guardfuzz
