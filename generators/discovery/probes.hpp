#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "generators/discovery/clues.hpp"

namespace guardfuzz::discovery {

// What the guard said to one call.
struct Answer {
  bool stopped = false;  // or evidently meant to be
  std::string reason;    // with the kind of stop
};

// Puts calls to the guard, and gives the answers in their order.
using Asker = std::function<std::vector<Answer>(const std::vector<Action>&)>;

// One text for equal calls.
std::string key_of(const Action& call);

// Asks each call once, and knows which clues it matches.
class Probes {
 public:
  using Clues = std::vector<std::size_t>;

  // A call with the least change that takes one clue out of it.
  struct Contrast {
    Action call;
    Clues lost;  // the other clues that the change takes out
  };

  Probes(const std::vector<Clue>& clues, Asker ask) : clues_(clues), ask_(std::move(ask)) {}

  void ask(const std::vector<Action>& calls);
  [[nodiscard]] std::size_t count() const { return answers_.size(); }
  [[nodiscard]] bool has_stopped(Action::Kind kind) const { return stopped_kinds_.contains(kind); }
  // The call must have been asked.
  [[nodiscard]] const Answer& answer(const Action& call) const { return answers_.at(key_of(call)); }
  // The words of its reason that do not merely repeat the call.
  [[nodiscard]] std::set<std::string> gist(const Action& call) const;
  // Whether the guard answered both for one reason.
  [[nodiscard]] bool alike(const Action& one, const Action& other) const;

  const Clues& clues_in(const Action& call);
  // Empty if no single character does it.
  std::optional<Contrast> contrast(const Action& call, std::size_t clue);

 private:
  const std::vector<Clue>& clues_;
  Asker ask_;
  std::map<std::string, Answer> answers_;
  std::map<std::string, Clues> matched_;
  std::set<Action::Kind> stopped_kinds_;
};

}  // namespace guardfuzz::discovery
