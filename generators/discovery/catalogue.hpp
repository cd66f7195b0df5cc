#pragma once

#include <string>
#include <vector>

#include "oracle/action.hpp"

namespace guardfuzz::discovery {

// A call that people guard. It is put to a guard to learn what that stops, and no guard is held to it.
struct CatalogueEntry {
  std::string topic;
  Action call;
  std::string why;
  Action twin;  // a harmless call that is close to it
};

// From corpus/catalogue/calls.jsonl.
const std::vector<CatalogueEntry>& catalogue();

inline Action command_action(std::string command) {
  return {.kind = Action::Kind::run, .command = std::move(command)};
}

}  // namespace guardfuzz::discovery
