#include "oracle/matcher_question.hpp"

#include <algorithm>

#include "oracle/host/entry.hpp"

namespace guardfuzz {

Json question_json(const MatcherQuestion& question) {
  Json json;
  if (const auto* const host = std::get_if<HostQuestion>(&question)) {
    json["allow"] = host->allow;
    json["deny"] = host->deny;
    json["host"] = host->host;
    json["port"] = host->port;
  } else {
    const auto& value = std::get<ValueQuestion>(question);
    json["own"] = value.own;
    json["allowed"] = value.allowed;
    json["text"] = value.text;
  }
  return json;
}

bool oracle_allows(const HostQuestion& question) {
  const auto host = read_destination(question.host);
  const auto listed = [&](const Strings& entries, ListKind list) {
    return std::ranges::any_of(entries, [&](const std::string& entry) {
      return std::ranges::any_of(read_entry(entry, list), [&](const HostPattern& pattern) {
        return pattern.matches(*host, question.port);
      });
    });
  };
  return host && !listed(question.deny, ListKind::deny) && listed(question.allow, ListKind::allow);
}

}  // namespace guardfuzz
