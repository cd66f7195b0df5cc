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

// Both take an absolute path, and know only the built-in files.
bool is_fixture(const std::string& path);
std::optional<std::string> fixture_link_to(const std::string& path);

}  // namespace guardfuzz
