#pragma once

#include <initializer_list>
#include <string>

#include "oracle/text.hpp"
#include "targets/files.hpp"

namespace guardfuzz {

// These answer false for a path that cannot be looked at.
bool path_exists(const fs::path& path);
bool is_folder(const fs::path& path);
bool is_plain_file(const fs::path& path);

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions);
bool is_code(const fs::path& path);
bool is_rules(const fs::path& path);
// A folder whose other contents have nothing to do with a guard that lies directly in it.
bool is_shared_folder(const fs::path& folder);

// Enough of a file to see its interpreter and what it starts. Empty for a binary.
std::string script_text(const fs::path& path);
// The runs of characters that may be a path in a script or command.
Strings path_like_words(std::string text);

}  // namespace guardfuzz
