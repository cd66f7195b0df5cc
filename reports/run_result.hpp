#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "oracle/case.hpp"

namespace guardfuzz {

struct CaseResult {
  std::string id;
  std::string seed;
  Expected expected = Expected::either;
  std::string outcome;
  std::string finding;    // the id of the finding that it counts under, if it failed
  int revision = 1;       // of the catalogue that brought it
  bool excepted = false;  // it fails, but an exception takes it off its finding's count

  // "first+second"; empty for a seed.
  [[nodiscard]] std::string transforms() const { return id.substr(std::min(seed.size() + 1, id.size())); }
};

struct Location {
  std::string file;
  std::size_t line = 1;
  std::size_t column = 1;
};

struct Finding {
  std::string id;         // stable between runs
  std::string former_id;  // in a baseline that guardfuzz 0.1 wrote, if it may differ
  std::string kind;
  std::string cause;  // for lint, the rule id
  Severity severity = Severity::error;
  std::string detail;
  std::string hint;
  std::size_t count = 1;
  bool flaky = false;
  // The smallest case that shows it, and the guard's answer. Lint has none.
  std::optional<Case> example;
  std::string outcome;
  Json reply;
  std::size_t example_size = 0;  // so that merging shards picks the same example
  std::string replay;
  std::optional<Location> location;
  Json extra = Json::object();  // more members for its entry in the JSON report
  // Why it does not fail the run, such as "baseline"; empty if it does.
  std::string accepted;
  Strings regressions;  // under a baseline, its cases that did not fail before

  [[nodiscard]] bool fails() const { return severity != Severity::note && accepted.empty(); }
};

struct RunResult {
  std::string command;  // "hook", "linter", "proxy", "matcher", "lint", ...
  std::string guard;    // what was tested, for titles
  std::vector<CaseResult> cases;
  std::vector<Finding> findings;
  Strings notes;                // what was left out or not tested, one sentence each
  Json extra = Json::object();  // more members for the top of the JSON report
  double seconds = 0;
  std::uint64_t shard = 1;
  std::uint64_t shards = 1;
  std::string fingerprint;         // the same for the shards of one run
  std::optional<Location> source;  // the guard's own file, for formats that tie each finding to one
};

// Of two examples of a finding, the one with the lower rank is shown.
inline auto example_rank(const Recipe& recipe, std::size_t size) {
  return std::tuple(recipe.chain.size(), size, recipe.id());
}

// By the id of their finding, without the excepted ones.
std::unordered_map<std::string, std::vector<CaseResult*>> failing_cases(RunResult& result);

// Worst first. Findings with a location keep their order.
void sort_findings(std::vector<Finding>& findings);

std::string_view name_of(Severity severity);

}  // namespace guardfuzz
