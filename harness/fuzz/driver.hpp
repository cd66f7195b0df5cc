#pragma once

#include <sys/types.h>

#include <string>

#include "generators/fuzz/input_space.hpp"
#include "targets/coverage/probe.hpp"
#include "targets/files.hpp"

namespace guardfuzz {

// libFuzzer, which chooses what to mutate and keeps the corpus. Its state is global and it ends by exiting,
// so each worker has it in a child process that hands over inputs and gets features back.
class FuzzerProcess {
 public:
  // Forks, so no other thread may be running. `flags` are libFuzzer's own.
  // Paths in the flags count from `folder`.
  FuzzerProcess(const InputSpace& space, const fs::path& folder, const Strings& flags);
  FuzzerProcess(const FuzzerProcess&) = delete;
  FuzzerProcess& operator=(const FuzzerProcess&) = delete;
  // It ends between two inputs, so it leaves no corpus file half written.
  ~FuzzerProcess();

  // The two take turns. An input without features stays out of the corpus.
  std::string next_input();
  void answer(const Features& features);

 private:
  Descriptor channel_;
  pid_t child_ = 0;
};

}  // namespace guardfuzz
