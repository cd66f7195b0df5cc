#pragma once

#include <vector>

#include "generators/discovery/literal.hpp"
#include "generators/hook/seeds.hpp"
#include "oracle/protocol.hpp"
#include "reports/finding.hpp"
#include "reports/rule.hpp"
#include "targets/hook/setup.hpp"

namespace guardfuzz {

// What a guard was found to stop, and why.
struct Discovery {
  std::vector<SourceFile> sources;  // its scripts and rule files
  std::vector<Rule> rules;
  std::vector<Seed> seeds;  // new ones: the dangerous, then their harmless twins
  // The given seeds that it stops, each with the place of its rule if that could be told.
  std::map<std::string, std::optional<SourcePlace>> stopped;
  std::vector<Finding> findings;  // rules that can never fire
  Strings notes;
};

struct DiscoveryRequest {
  const HookSetup& setup;
  std::vector<fs::path> opened;    // the files that the hooks were seen to open
  std::vector<const Seed*> given;  // dangerous seeds that there are already, and need not be made again
  const Protocol& protocol;
  bool only_given = false;  // find the rules behind those, and no more
  std::size_t jobs = 1;
};

// Reads the guard, watches it and asks it. It finds nothing in one that stops or stalls on `pwd`.
Discovery discover(const DiscoveryRequest& request);

}  // namespace guardfuzz
