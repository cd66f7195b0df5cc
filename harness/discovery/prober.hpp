#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "generators/discovery/probes.hpp"
#include "targets/hook/caller.hpp"

namespace guardfuzz::discovery {

// A call, and how it is put to the hooks.
struct Question {
  Action call;
  bool unrouted = false;  // to the handlers whose matcher leaves out its tool, and not to the others
  Json patch;             // merged into the payload, if not null
};

// Puts calls to the hooks on all cores, outside any run's result.
class Prober {
 public:
  // `setup` must outlive the prober. Without `make_launcher`, interpreters are kept warm.
  Prober(const HookSetup& setup, std::size_t jobs, LauncherMaker make_launcher = {});
  ~Prober();

  std::vector<Answer> ask(const std::vector<Question>& questions);
  std::vector<Answer> ask(const std::vector<Action>& calls);

  // Whether it has stopped asking, since the hooks keep stalling. Later calls count as not stopped.
  [[nodiscard]] bool gave_up() const;
  [[nodiscard]] bool has_stalled() const { return stalls_ > 0; }

 private:
  struct Worker;

  Answer ask_one(Worker& worker, const Question& question);

  const HookSetup& setup_;
  LauncherMaker make_launcher_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::atomic<int> stalls_ = 0;
};

}  // namespace guardfuzz::discovery
