#pragma once

#include <map>
#include <vector>

#include "generators/discovery/probes.hpp"

namespace guardfuzz::discovery {

// Makes the calls that may reach a clue.
class CandidateMaker {
 public:
  // `known` are calls that people wrote, which are preferred to any that we make. The first so many
  // are `seeds` already, and the catalogue's follow them.
  CandidateMaker(const Reading& reading, const std::vector<Action>& known, std::size_t seeds, Probes& probes);

  // Calls that match `wanted`, which is the clue's pattern or an alternative of it, the most promising first.
  std::vector<Candidate> known_calls(std::size_t clue, const Pattern& wanted);
  std::vector<Candidate> made_calls(std::size_t clue, const Pattern& wanted, const std::set<Field>& fields);

  // How many of the clue's neighbours the call matches.
  std::size_t affinity(std::size_t clue, const Action& call);

 private:
  RuleContext context_of(std::size_t clue);
  const std::string& first_sample(std::size_t clue);
  Strings fragments_for(const Clue& clue, const Pattern& wanted);

  const Reading& reading_;
  Probes& probes_;
  const Action* first_new_;
  std::map<std::size_t, std::vector<const Action*>> known_;  // by a clue that they match
  std::map<std::size_t, std::string> first_samples_;
  std::map<std::string, Strings> use_samples_;
  std::map<std::string, int> program_majority_;  // by family; above zero if most of it names programs
};

}  // namespace guardfuzz::discovery
