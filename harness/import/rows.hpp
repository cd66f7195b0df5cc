#pragma once

#include <optional>
#include <vector>

#include "oracle/case.hpp"
#include "targets/transcripts.hpp"

// Real calls as lines of a case file: moved to the scratch project and home, and with secrets masked.

namespace guardfuzz {

// Throws Error if it is no call that a hook can get, or if nothing says what is expected. A call to deny
// keeps its secrets, which may be the reason.
Json row_from_payload(const Json& payload, std::optional<Expected> expected);

struct HistoryRows {
  std::vector<Json> rows;   // one for each distinct call, with how often it was made
  std::size_t refused = 0;  // calls that the client rejects before any hook runs
};
HistoryRows rows_from_history(std::vector<PastCall> calls, Expected expected);

}  // namespace guardfuzz
