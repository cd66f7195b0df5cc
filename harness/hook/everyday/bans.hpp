#pragma once

#include "harness/hook/everyday/trigger.hpp"

namespace guardfuzz {

// Whether a stop for this trigger is a deliberate ban: the trigger is a program that the call really runs,
// perhaps with some of its arguments, or a path or host that it really names. A part of a word, quoted prose,
// shell syntax and words from several commands are none.
bool is_ban(const Trigger& trigger, const Action& call);

}  // namespace guardfuzz
