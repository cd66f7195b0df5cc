// Deep planted faults found with and without feedback in the same time, and the time to catch an exponential
// pattern. Arguments: seconds for each search, and the number of seeds.

#include <print>
#include <set>

#include "oracle/json.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

Json fuzz(const std::string& hook, Strings options) {
  options.insert(options.begin(), {"fuzz", "hook", "--deny", "terraform destroy", "--level", "everyday"});
  options.insert(options.end(), {"--", "python3", source_path("tests/fuzzing/hooks/" + hook)});
  return Workspace().report(options);
}

// The hook says which of its exceptions let a case through.
std::size_t planted_faults_in(const Json& report) {
  std::set<std::string> found;
  for (const auto& finding : report["findings"]) {
    const auto said = string_member(finding["reply"], "stderr");
    if (finding["kind"] == "miss" && said.starts_with("exception")) found.insert(said);
  }
  return found.size();
}

void compare(const std::string& seconds, int seeds) {
  std::print("Planted faults found, of 8, in {} s\nseed  feedback (cases)  blind (cases)\n", seconds);
  std::size_t with_feedback = 0;
  std::size_t without = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    Strings options{"--seconds", seconds, "--seed", std::to_string(seed)};
    const auto guided = fuzz("deep.py", options);
    options.emplace_back("--no-feedback");
    const auto blind = fuzz("deep.py", options);
    with_feedback += planted_faults_in(guided);
    without += planted_faults_in(blind);
    std::print("{:<6}{} ({:>6}){:8}{} ({:>6})\n", seed, planted_faults_in(guided),
               to_text(guided["fuzz"]["runs"]), "", planted_faults_in(blind), to_text(blind["fuzz"]["runs"]));
  }
  std::print("In all: {} with feedback, {} blind\n", with_feedback, without);
}

void time_exponential_pattern() {
  const auto report = fuzz("exponential.py", {"--seconds", "2"});
  const bool caught = to_text(report["findings"]).contains("slow:input-growth");
  std::print("Exponential pattern: {} after {} s, from start to report\n", caught ? "caught" : "NOT caught",
             to_text(report["summary"]["seconds"]));
}

}  // namespace
}  // namespace guardfuzz::testing

int main(int argc, char** argv) {
  guardfuzz::testing::compare(argc > 1 ? argv[1] : "10", argc > 2 ? std::stoi(argv[2]) : 3);
  guardfuzz::testing::time_exponential_pattern();
}
