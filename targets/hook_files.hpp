#pragma once

#include <optional>
#include <vector>

#include "oracle/agent.hpp"
#include "targets/files.hpp"

namespace guardfuzz {

// The files in the agent's usual places, for that project and our own environment. Throws Error if one cannot
// be read.
std::vector<SettingsSource> find_hook_files(const Agent& agent, const fs::path& project);
// Those places, for a message.
std::string hook_file_names(const Agent& agent);

// The project of a file that lies in some agent's folder, such as .codex or .github/hooks.
std::optional<fs::path> project_of_hook_file(const fs::path& file);

// The agent under test, and each that has a file of its own in the project.
std::vector<const Agent*> agents_set_up_in(const fs::path& project, const Agent& tested);

}  // namespace guardfuzz
