#pragma once

#include <filesystem>
#include <vector>

#include "oracle/text.hpp"

namespace guardfuzz {

// Whether `path` is `folder` or lies under it, by name alone.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

// Replaces each folder's path in the text by another, only where it is whole, so that /home/al leaves
// /home/alex alone. The first pair that fits counts.
std::string with_folders_renamed(
    const std::string& text,
    const std::vector<std::pair<std::filesystem::path, std::filesystem::path>>& renames);

bool has_glob(std::string_view path);

// For each count from 0, whether the pattern's steps match that many leading steps of the path. "**" stands
// for any number of steps, and `matches` judges the others.
std::vector<bool> depths_matched(const Strings& pattern, const Strings& path,
                                 bool (*matches)(const std::string& step, const std::string& name));

}  // namespace guardfuzz
