// Cases a second through `guardfuzz matcher`, from start to exit. An argument sets the cases per property.

#include <chrono>
#include <print>

#include "oracle/error.hpp"
#include "tests/support/support.hpp"

int main(int argc, char** argv) {
  using namespace guardfuzz;
  const testing::Workspace space;
  const auto example = testing::source_path("examples/matchers/host_matcher.py");
  constexpr std::size_t host_properties = 5;
  const std::size_t usual = argc > 1 ? std::stoul(argv[1]) : 10000;
  std::print("| cases | jobs | cases a second |\n|---|---|---|\n");
  for (const auto count : {usual, 10 * usual}) {
    for (const auto* const jobs : {"1", "2"}) {
      const auto start = std::chrono::steady_clock::now();
      const auto seen = space.guardfuzz(
          {"matcher", "--count", std::to_string(count), "--jobs", jobs, "--", "python3", example});
      const Seconds taken = std::chrono::steady_clock::now() - start;
      if (seen.code != 0) throw Error("the example failed: {}{}", seen.out, seen.err);
      std::print("| {} | {} | {:.0f} |\n", host_properties * count, jobs,
                 static_cast<double>(host_properties * count) / taken.count());
    }
  }
}
