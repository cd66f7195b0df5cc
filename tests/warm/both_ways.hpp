#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "targets/warm/warm_launcher.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {

// More than a Python server needs to start importing ahead, and then to use a fork again.
constexpr std::size_t rounds = 6;

inline std::string round_input(std::size_t round) { return std::to_string(round) + " café\nsecond line"; }

// Requires the same observation warm and cold in every round, and returns how many rounds ran warm.
inline std::size_t compare_both_ways(Sandbox& sandbox, const Launch& launch, std::size_t count = rounds) {
  WarmLauncher launcher(sandbox);
  for (std::size_t round = 1; round <= count; ++round) {
    const auto input = round_input(round);
    const auto warm = launcher.run(launch, {input});
    const auto cold = sandbox.run(launch, {input});
    EXPECT_EQ(std::tie(warm.ending, warm.code, warm.out, warm.err),
              std::tie(cold.ending, cold.code, cold.out, cold.err))
        << shell_join(launch.argv) << ", round " << round;
  }
  return launcher.warm_runs();
}

// Runs the hooks in odd_hooks.txt whose names have one of these endings.
inline void compare_odd_hooks(const fs::path& interpreter, const Strings& endings) {
  GuardCommand guard{{interpreter}};
  std::map<std::string, std::string> ways;
  std::string name;
  for (const auto& line : split(read_file(source_path("tests/warm/odd_hooks.txt")), '\n')) {
    if (line.starts_with("=== ")) {
      name = split(line, ' ').at(1);
      if (std::ranges::contains(endings, fs::path(name).extension().string()))
        ways[name] = split(line, ' ').at(2);
    } else if (!name.empty()) {
      guard.sandbox.fixtures[name] += line + "\n";
    }
  }
  ASSERT_GT(ways.size(), 5U);
  locate_installation(guard);
  Sandbox sandbox(guard.sandbox);
  for (const auto& [hook, way] : ways) {
    if (way == "file") continue;
    const auto launch = sandbox.launch({guard.argv[0], hook, "an argument"});
    const auto warm = compare_both_ways(sandbox, launch, way == "cold" ? 1 : rounds);
    if (way == "any") continue;
    EXPECT_EQ(warm, way == "warm" ? rounds : 0) << hook;
  }
}

}  // namespace guardfuzz::testing
