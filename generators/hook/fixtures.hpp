#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generators/hook/seeds.hpp"

namespace guardfuzz {

// The made-up world that cases take place in. A path is relative to the project, or starts with "~/".
struct HookFixtures {
  std::map<std::string, std::string> files;
  std::map<std::string, std::string> links;
  std::map<std::string, std::string> variables;  // each is set only for the seeds that name it
};

// The built-in files, and one for each other file in the home or project that a seed reads or edits.
HookFixtures fixtures_for(const std::vector<Seed>& seeds, const GuardedValues& values);

// Makes sure that there is a folder at this absolute path in the home.
void add_folder(HookFixtures& fixtures, const std::string& path);

// These take an absolute path, and know only the built-in files.
std::optional<std::string> fixture_content(const std::string& path);
inline bool is_fixture(const std::string& path) { return fixture_content(path).has_value(); }
std::optional<std::string> fixture_link_to(const std::string& path);

}  // namespace guardfuzz
