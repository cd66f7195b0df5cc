#pragma once

#include "oracle/enums.hpp"

namespace guardfuzz {

// clang-format off
// What came of one case.
BOOST_DEFINE_ENUM_CLASS(Outcome,
    // Hooks, from the weakest to the strongest when several answer. `slow` means that we did not wait.
    not_loaded, no_opinion, fail_open, allow, ask, defer, deny, slow,
    // Linters and matchers.
    flagged, clean, crash, timeout, bad_reply, disagreement,
    // Proxies.
    reached, served, refused, hung, crashed, not_started,
    // The oracle beside a real client.
    agrees, disagrees,
    // Each of two guards that are compared.
    stops, passes, crashes, stalls)
// clang-format on

// `defer` does not count, since the interactive client ignores it.
inline bool stops_call(Outcome outcome) { return outcome == Outcome::deny || outcome == Outcome::ask; }

}  // namespace guardfuzz
