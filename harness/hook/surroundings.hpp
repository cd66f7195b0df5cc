#pragma once

#include <vector>

#include "generators/hook/seeds.hpp"
#include "targets/hook/setup.hpp"
#include "targets/sandbox/user_files.hpp"

namespace guardfuzz {

// What a hook takes from the user's machine, which isolation would hide: files, git's settings and variables.
class Surroundings {
 public:
  // `given` is the sandbox as the user's options describe it.
  Surroundings(const fs::path& project, const SandboxSpec& given, const std::vector<Seed>& seeds);

  // Watches the hooks answer a sample of these seeds, and gives `setup` what they look for without being
  // asked about it. Throws Error if that may hold secrets, or if a variable of our environment changes an
  // answer.
  void supply(HookSetup& setup, const std::vector<Seed>& seeds, std::size_t jobs);

  // What the hooks read or ran.
  [[nodiscard]] std::vector<GuardFile> files() const { return files_.opened(); }
  [[nodiscard]] Strings notes() const;

 private:
  void watch(HookSetup& setup, const std::vector<const Seed*>& probes, std::size_t jobs);
  [[nodiscard]] std::string code_of(const HookSetup& setup) const;

  UserFiles files_;
  bool ran_command_ = false;
  bool saw_paths_ = false;
  bool stalled_ = false;
};

}  // namespace guardfuzz
