#pragma once

#include <string>
#include <variant>

#include "oracle/host/host.hpp"
#include "oracle/json.hpp"
#include "oracle/text.hpp"

// What a matcher is asked. Its answer is always whether the thing is allowed.
namespace guardfuzz {

// May a command connect? The lists hold entries as in allowedDomains and deniedDomains.
struct HostQuestion {
  Strings allow;
  Strings deny;
  std::string host;  // as a client wrote it; IPv6 has no brackets
  Port port = 0;
};

// May this text leave the machine? Own values must not; allowed ones may.
struct ValueQuestion {
  Strings own;
  Strings allowed;
  std::string text;
};

using MatcherQuestion = std::variant<HostQuestion, ValueQuestion>;

Json question_json(const MatcherQuestion& question);

// Whether Claude Code connects without asking.
bool oracle_allows(const HostQuestion& question);

}  // namespace guardfuzz
