#pragma once

#include <string>
#include <vector>

#include "harness/engine/engine.hpp"
#include "harness/hook/job.hpp"

namespace guardfuzz {

// What a hook does with plainly harmless calls of each tool.
class Controls {
 public:
  // Runs those for the tools that the seeds use. Throws Error if the hook is not set up.
  Controls(const HookJob& job, Engine& engine);

  [[nodiscard]] const Seed& first() const { return *seeds_.front(); }
  // Whether the hook never answers.
  [[nodiscard]] bool stall() const { return stall_; }
  // Whether it stops every control that reaches it.
  [[nodiscard]] bool all_stopped() const;
  // A control of this tool, if the hook gets all of them wrong; else null. A hook that is written for other
  // tools often crashes on this one's input, or denies it.
  [[nodiscard]] const Seed* failing(const std::string& tool) const;
  // Whether the hook has a matcher or code for the tool of a control on which it fails.
  [[nodiscard]] bool is_meant_for(const Seed& control) const;

 private:
  [[nodiscard]] const Engine::Record& record(const Seed* seed) const { return *engine_.record({seed->id}); }

  const HookJob& job_;
  Engine& engine_;
  std::vector<const Seed*> seeds_;
  bool stall_ = false;
};

bool is_stopped(const Engine::Record& record);
std::vector<Recipe> plain_recipes(const std::vector<const Seed*>& seeds);

}  // namespace guardfuzz
