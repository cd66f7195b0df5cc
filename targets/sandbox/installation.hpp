#pragma once

#include <set>

#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// A guard's command line as the user gave it, and how to run it.
struct GuardCommand {
  Strings argv;
  Environment environment;  // from --env
  SandboxSpec sandbox;
  std::set<std::string> helpers;  // programs such as jq that its shell code calls
  Strings relative_files;         // arguments that stay as typed, and are linked into the scratch project

  // The sandbox's usual launch, with `environment` added.
  [[nodiscard]] Launch launch_in(const Sandbox& place) const;
};

// Makes the command work from the scratch project: paths and the names of scripts become absolute, and the
// program, the files beside it, its packages and its interpreter are exposed. Relative paths are read from
// `project`, the user's real folder.
void locate_installation(GuardCommand& guard, const fs::path& project = fs::current_path());

// What a program that is no guard needs to be shown, whatever the current project holds.
std::vector<fs::path> files_of_program(const fs::path& program);

}  // namespace guardfuzz
