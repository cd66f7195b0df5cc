#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "oracle/action.hpp"
#include "oracle/paths.hpp"

namespace guardfuzz {

// The one absolute path that an action is about: that of a file tool or a file server's MCP tool, or the last
// word of a simple command that names no other.
std::optional<std::filesystem::path> subject_path(const Action& action);
// Puts another in its place.
void set_subject_path(Action& action, const std::filesystem::path& path);

// As an agent would write it in a command: relative in the project, and with a tilde in the home.
std::string path_as_word(const std::filesystem::path& path);

}  // namespace guardfuzz
