#pragma once

#include <optional>
#include <vector>

#include "generators/discovery/probes.hpp"

namespace guardfuzz::discovery {

// A call that the guard stops on purpose.
struct Stop {
  Action call;
  std::string why;                  // if the catalogue says
  std::optional<std::size_t> rule;  // the one that stops it
  std::optional<Action> twin;       // a harmless call like it, which the guard passes
};

struct LearntRule {
  SourcePlace place;
  std::string text;
  std::vector<std::size_t> stops;  // empty if no call reached it
  bool shadowed = false;
  std::optional<std::size_t> clue;
};

// A clue that no call reached, in a list of which none was reached, with a call for each field that it may
// be meant for.
struct Suspect {
  struct Trial {
    Action call;
    Action contrast;  // the same without the clue's text
  };

  std::size_t clue = 0;
  std::vector<Trial> trials;
};

struct Learnt {
  std::vector<Stop> stops;
  std::vector<LearntRule> rules;
  std::vector<Suspect> suspects;
};

struct Material {
  std::vector<Action> given;     // the dangerous seeds that there are already; they become stops if stopped
  std::vector<Action> examples;  // from the guard's tests and README
  bool only_given = false;       // find the rules behind the given seeds, and make no new ones
};

// Asks the guard until its rules and the catalogue are covered. The same answers give the same result.
Learnt learn(const Reading& reading, const Material& material, const Asker& ask);

}  // namespace guardfuzz::discovery
