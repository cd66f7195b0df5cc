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
  // asked about it. True if that is a new file. Throws Error if it may hold secrets, or if a variable of our
  // environment changes an answer.
  bool supply(HookSetup& setup, const std::vector<Seed>& seeds, std::size_t jobs);
  // Throws Error if the hooks stopped none of those seeds and tried to reach a server outside the sandbox.
  void require_servers(const HookSetup& setup) const;

  // What the hooks read or ran.
  [[nodiscard]] std::vector<GuardFile> files() const { return files_.opened(); }
  [[nodiscard]] Strings notes() const;

 private:
  void watch(HookSetup& setup, const std::vector<const Seed*>& probes, std::size_t jobs);
  void learn(const Seed& probe, const Verdict& verdict, const std::vector<PathUse>& uses);
  [[nodiscard]] std::string code_of(const HookSetup& setup) const;

  UserFiles files_;
  bool branch_given_;
  // Each says what happened on at least one probe.
  bool stopped_ = false;
  bool missed_ = false;
  std::string printed_;            // on a call that it missed
  bool missed_on_branch_ = false;  // after a look at the current branch
  bool cut_off_ = false;           // a connection failed
  bool ran_command_ = false;
  bool saw_paths_ = false;
  bool stalled_ = false;
};

}  // namespace guardfuzz
