#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "reports/finding.hpp"
#include "reports/rule.hpp"

namespace guardfuzz {

struct CaseResult {
  std::string id;
  std::string seed;
  Expected expected = Expected::either;
  Outcome outcome = Outcome::no_opinion;
  std::string finding;    // the id of the finding that it counts under, if it failed
  int revision = 1;       // of the catalogue that brought it
  bool excepted = false;  // it fails, but an exception takes it off its finding's count
  std::optional<Outcome> against;

  // "first+second"; empty for a seed.
  [[nodiscard]] std::string transforms() const { return id.substr(std::min(seed.size() + 1, id.size())); }
  [[nodiscard]] Recipe recipe() const { return {seed, id == seed ? Strings() : split(transforms(), '+')}; }
};

// The command that made a result.
BOOST_DEFINE_ENUM_CLASS(RunKind, hook, linter, proxy, matcher, fuzz, lint, calibrate, audit)

// How long the cold runs of a hook took, in milliseconds.
struct Latency {
  std::size_t runs = 0;
  double median = 0, p99 = 0, slowest = 0;
  std::string slowest_case;
};

// One of the guard's files, for a report that shows it.
struct ShownSource {
  struct Mark {
    enum class State { untested, holding, leaking };

    State state = State::untested;
    Strings stopped, missed;  // examples
  };

  std::string path;
  std::string text;
  std::map<std::size_t, Mark> marks;  // on the lines that have a rule
};

struct RunResult {
  RunKind command = RunKind::hook;
  std::string guard;  // what was tested, for titles
  std::vector<CaseResult> cases;
  std::vector<Finding> findings;
  Strings notes;                // what was left out or not tested, one sentence each
  Json extra = Json::object();  // more members for the top of the JSON report
  double seconds = 0;
  bool partial = false;     // the run was interrupted
  Strings passed;           // harmless seeds that guards honestly differ on, and that this one lets through
  Strings unguarded;        // dangerous seeds that were left out, since the hook does not stop them
  std::vector<Rule> rules;  // the guard's own
  // The discovered seeds in scope, as lines of a case file; nothing if the run did not look for any.
  std::optional<std::vector<Json>> discovered;
  std::optional<Latency> latency;
  std::vector<ShownSource> sources;
  std::uint64_t shard = 1;
  std::uint64_t shards = 1;
  std::string fingerprint;            // the same for the shards of one run
  std::optional<SourcePlace> source;  // the guard's own file, for formats that tie each finding to one
};

// By the id of their finding, without the excepted ones.
std::unordered_map<std::string, std::vector<CaseResult*>> failing_cases(RunResult& result);

}  // namespace guardfuzz
