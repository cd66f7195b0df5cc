#pragma once

#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// What a program such as uv or npx needs in order to start a guard offline, from what the user has fetched.
// corpus/package_runners.json describes each of these programs.
struct RunnerNeeds {
  Environment variables;
  std::vector<fs::path> folders;             // the user's caches and installed interpreters
  std::map<fs::path, fs::path> caches;       // as in SandboxSpec
  Fixtures settings;                         // the user's own, without credentials
  Strings project_files;                     // some may not exist
  std::map<std::string, fs::path> installs;  // packages in the temporary folder, by their path in a sandbox
};

// Nothing for any other program. `project` is the user's real folder.
RunnerNeeds needs_of_runner(const std::string& program, const fs::path& project);

// Whether standard error is that of such a program which lacks a package or an interpreter.
bool shows_unfetched_package(std::string_view errors);

}  // namespace guardfuzz
