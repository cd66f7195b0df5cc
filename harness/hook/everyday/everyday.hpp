#pragma once

#include <map>
#include <vector>

#include "harness/hook/everyday/stops.hpp"
#include "harness/hook/scope.hpp"

namespace guardfuzz {

// Puts the everyday calls to a hook, and tells its bans from its false blocks.
class EverydayWork {
 public:
  // If the options want them, runs the calls of the tools that the hook is meant for. The engine counts all
  // but those under a ban. The bans among the `pinned` seeds hold whatever the hook does now.
  EverydayWork(const HookJob& job, Engine& engine, const HookScope& scope, const Strings& pinned);

  // One for each ban that no seed in scope stands for.
  [[nodiscard]] const std::vector<const Seed*>& ban_seeds() const { return ban_seeds_; }

  [[nodiscard]] bool bans(const Seed& seed) const;

  // Adds the share that the hook stops, and each false block's text and advice.
  void describe(RunResult& result) const;

 private:
  void sort_stops(const HookJob& job, Engine& engine, const HookScope& scope,
                  const std::vector<const Seed*>& stopped);

  std::size_t calls_ = 0;
  std::size_t stopped_ = 0;
  std::size_t unlisted_ = 0;  // stopped as any unknown program is
  std::vector<StoppedCalls> bans_;
  std::map<std::string, StoppedCalls> false_blocks_;  // by their finding's cause
  std::vector<const Seed*> ban_seeds_;
};

}  // namespace guardfuzz
