#pragma once

#include <variant>

#include "oracle/json.hpp"
#include "oracle/observation.hpp"
#include "oracle/proxy/observation.hpp"

namespace guardfuzz {

struct ProcessEvidence {
  Observation seen;      // with its streams shortened
  std::string program;   // set if it could not be started
  std::string cut_site;  // of a crash whose traceback the shortening has damaged
};

struct HttpEvidence {
  HttpObservation seen;
  std::string url;
};

// No hook that the call was routed to stopped it.
struct RoutingEvidence {
  bool would_stop = false;  // a hook that was not asked would have
};

// What a guard was seen to do in one case. Evidence that is only ever shown, such as a stored report's, is
// Json.
using Evidence = std::variant<Json, ProcessEvidence, HttpEvidence, RoutingEvidence, ProxyObservation>;

// Output, shortened for a report.
std::string excerpt(std::string_view output, std::size_t limit = 1000);
ProcessEvidence process_evidence(const Observation& seen, std::size_t limit = 1000);
// How the guard's process ended and what it wrote; null if the evidence is of another kind.
const Observation* process_of(const Evidence& evidence);
// Its standard error, or nothing.
std::string_view errors_of(const Evidence& evidence);

// The "reply" of reports.
Json evidence_json(const Evidence& evidence);

}  // namespace guardfuzz
