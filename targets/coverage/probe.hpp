#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <vector>

#include "targets/hook/setup.hpp"

namespace guardfuzz {

// Each number stands for one thing that a guard did, such as taking a branch.
using Features = std::vector<std::uint16_t>;

inline std::uint16_t feature_of(std::uint64_t hash) {
  return static_cast<std::uint16_t>((hash * 0x9E3779B97F4A7C15U) >> 48U);
}

// What the probes in targets/shims saw of Python, Node and bash hooks.
struct Coverage {
  Features features;
  std::set<std::string> files;  // the hook's source files, as the sandbox names them
  std::size_t warm_runs = 0;

  // Adds a trace. Its lines have three fields with tabs between them, and any other line is ignored:
  //   @FILE  FUNCTION  PLACE PLACE ...    places that ran
  //   +FILE  LINE      COMMAND            one bash command, with one more "+" for each level of nesting
  void read(std::string_view trace);
};

// Puts the probes into the sandboxes that are made from this.
void add_probe_files(SandboxSpec& sandbox);

// Runs hooks under the probes, and adds what they saw to `coverage`. A hook that cannot run warm gets them
// through its environment, so it does not matter how a handler starts its interpreter.
std::unique_ptr<HookLauncher> probing_launcher(Sandbox& sandbox, bool warm, Coverage& coverage);

// The text of those files, as far as a guard in that sandbox may read them.
std::string read_sources(const SandboxSpec& sandbox, const std::set<std::string>& files);

}  // namespace guardfuzz
