// Lint against `claude doctor`, decisions per second, and how cost grows with the number of entries.
// An argument lowers the largest number of entries.

#include <algorithm>
#include <chrono>
#include <format>
#include <print>

#include "oracle/error.hpp"
#include "oracle/settings/network.hpp"
#include "targets/linter/linter_target.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

template <typename Work>
double median_seconds(std::size_t runs, Work work) {
  std::vector<double> times;
  for (std::size_t i = 0; i < runs; ++i) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(Seconds(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[runs / 2];
}

// Short enough for 100,000 to fit in the largest file that the client reads.
std::string host_number(std::size_t i) {
  if (i % 8 == 0) return std::format("[2001:db8::{:x}:{:x}]", i >> 16U, i & 0xFFFFU);
  return std::format("{}h{}.test", i % 4 == 1 ? "*." : "", i);
}

Json policy_of(std::size_t entries, std::string_view prefix = "") {
  Json network;
  for (std::size_t i = 0; i < entries; ++i) {
    network[i % 5 == 0 ? "deniedDomains" : "allowedDomains"].push_back(
        std::format("{}{}{}", prefix, host_number(i), i % 7 == 0 ? ":443" : ""));
  }
  return {{"sandbox", {{"enabled", true}, {"network", network}}}};
}

// Both run in the same sandbox, on the same file; resetting it is not timed.
void compare_with_doctor() {
  const auto time_of = [](const fs::path& program) {
    Linter linter{{{program}}};
    apply_linter_preset(linter, "");
    locate_installation(linter.command);
    linter.command.sandbox.fixtures[".claude/settings.json"] = to_text(policy_of(100), 2);
    Sandbox sandbox(linter.command.sandbox);
    return median_seconds(21, [&] {
      const auto seen = observe(*sandbox.start(linter.command.launch_in(sandbox)), {});
      if (seen.ending != Observation::Ending::exited || seen.code != 0)
        throw Error("{} failed: {}", program.string(), seen.out + seen.err);
    });
  };
  const double doctor = time_of(peer_path("node_modules/@anthropic-ai/claude-code-linux-x64/claude"));
  const double lint = time_of(built_program("guardfuzz"));
  std::print("100 entries: claude doctor {:.1f} ms, guardfuzz lint {:.1f} ms, {:.0f} times as fast\n\n",
             doctor * 1e3, lint * 1e3, doctor / lint);
}

// Half of the destinations are listed.
double decisions_per_second(std::size_t entries) {
  const auto settings = Settings::of_user(policy_of(entries));
  if (!settings.sandboxed()) throw Error("the policy of {} entries did not load", entries);
  const NetworkPolicy policy(settings);
  Strings hosts;
  for (std::size_t i = 0; i < 1000; ++i)
    hosts.push_back(replace_all(host_number(i * 7919 % (2 * entries)), "*", "api"));
  std::size_t allowed = 0;
  const double seconds = median_seconds(301, [&] {
    for (const auto& host : hosts) allowed += policy.decide({host, 443}).decision == Decision::allow ? 1 : 0;
  });
  if (allowed == 0) throw Error("nothing was allowed");
  return static_cast<double>(hosts.size()) / seconds;
}

void measure_growth(std::size_t most_entries) {
  const Workspace space;
  std::print(
      "| entries | decisions a second | `explain` | `lint` | `lint`, every entry faulty "
      "|\n|---|---|---|---|---|\n");
  for (std::size_t entries = 100; entries <= most_entries; entries *= 10) {
    space.write("clean.json", to_text(policy_of(entries)));
    space.write("faulty.json", to_text(policy_of(entries, " ")));
    const auto milliseconds = [&](const Strings& words, int status) {
      return 1e3 * median_seconds(5, [&] {
               auto argv = words;
               argv.insert(argv.begin(),
                           {"sh", "-c", "exec \"$@\" >/dev/null", "sh", built_program("guardfuzz")});
               if (const auto seen = space.run(argv); seen.code != status)
                 throw Error("{} ended with {}", shell_join(words), seen.code);
             });
    };
    std::print("| {} | {:.1f} million | {:.0f} ms | {:.0f} ms | {:.0f} ms |\n", entries,
               decisions_per_second(entries) / 1e6,
               milliseconds({"explain", "none.test:443", "--user", "clean.json"}, 0),
               milliseconds({"lint", "--user", "clean.json"}, 0),
               milliseconds({"lint", "--user", "faulty.json"}, 1));
  }
}

}  // namespace
}  // namespace guardfuzz::testing

int main(int argc, char** argv) {
  guardfuzz::serve_if_sandbox_agent(argc, argv);
  guardfuzz::testing::compare_with_doctor();
  guardfuzz::testing::measure_growth(argc > 1 ? std::stoul(argv[1]) : 100000);
}
