#pragma once

#include <vector>

#include "generators/discovery/candidates.hpp"

namespace guardfuzz::discovery {

// What the guard's answers showed about one clue.
struct ClueResult {
  enum class Standing {
    unreached,
    gate,       // it only leads to other rules
    shadowed,   // another rule answers first wherever it matches
    exercised,  // the guard stops calls because of it
  };

  Standing standing = Standing::unreached;
  std::vector<Action> calls;  // that it matches and the guard stops, one for each alternative
};

// Looks for calls that the guard stops because of each clue: it must answer otherwise once the clue's text
// is taken out of the call. Without `make_calls`, only the maker's known calls are tried.
std::vector<ClueResult> search_clues(const Reading& reading, CandidateMaker& maker, Probes& probes,
                                     bool make_calls);

}  // namespace guardfuzz::discovery
