#pragma once

#include <map>

#include "generators/discovery/literal.hpp"

namespace guardfuzz {

// Something that is wrong in a guard, which many transforms may show. corpus/flaws.json holds them.
struct Flaw {
  std::string id;
  std::string title;
  bool blocks = false;  // it shows as a false block, and not as a miss
  Strings transforms;   // patterns for the names of those that show it
  Strings scouts;       // the ones that are worth trying on every rule
  std::string advice;   // beyond the hints of the transforms
  std::map<Language, std::string> recipes;
};

const std::vector<Flaw>& known_flaws();
const Flaw& flaw_named(std::string_view id);
// The first that lists this transform; null if none does.
const Flaw* flaw_shown_by(const std::string& transform, bool blocks);

}  // namespace guardfuzz
