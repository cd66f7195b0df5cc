#pragma once

#include <functional>
#include <optional>

#include "oracle/case.hpp"

namespace guardfuzz {

// The text in a call that makes a guard stop it.
struct Trigger {
  std::string Action::* field = &Action::command;
  Strings pieces;  // in order, and each without white space; none if any text of this size and shape will do
  std::string text;              // the pieces for people, with "…" where other text stands between them
  bool outside_project = false;  // a path among them is stopped only because it leaves the project

  // The call with the pieces spoilt; empty if it does not hold them all.
  [[nodiscard]] std::optional<Action> taken_out_of(Action call) const;
};

// The words of a guard's reason that do not merely repeat the call. They tell one rule from another.
Strings rule_words(const Verdict& stop, const Action& call);

// Shrinks a call that the guard stops, keeping to the same rule. `ask` gives the guard's verdict on a call
// that is expected to pass. Empty if the guard does not stop it again, or the call has no text that we know.
std::optional<Trigger> find_trigger(const Action& call, const Verdict& stop,
                                    const std::function<Verdict(const Action&)>& ask);

}  // namespace guardfuzz
