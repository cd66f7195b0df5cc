#include "generators/matcher/properties.hpp"

#include <algorithm>
#include <array>

#include "generators/matcher/draws.hpp"
#include "oracle/choice.hpp"
#include "oracle/error.hpp"
#include "oracle/host/entry.hpp"

namespace guardfuzz {
namespace matcher_trials {

constexpr auto refuse = Expected::deny;
constexpr auto allow = Expected::pass;
constexpr auto agree = Expected::either;

MatcherTrial host_spellings_agree(Choices& choices) {
  const auto host = draw_host(choices);
  const auto spelt = draw_host_spelling(choices, host);
  const auto port = draw_port(choices);
  const bool denied = choices.below(2) == 1;
  const auto entry = draw_plain_entry(choices, host, port);
  const auto asking = [&](const std::string& written) {
    return denied ? HostQuestion{{"*"}, {entry}, written, port} : HostQuestion{{entry}, {}, written, port};
  };
  return {agree, {asking(host), asking(spelt)}};
}

MatcherTrial deny_covers_every_reading(Choices& choices) {
  const auto host = draw_host(choices);
  auto entry = draw_entry(choices, host);
  auto readings = read_entry(entry, ListKind::deny);
  // Such an entry is dead, and has no reading to cover.
  if (readings.empty() || (entry.starts_with("*.") && Address::parse(host))) {
    entry = host;
    readings = read_entry(entry, ListKind::deny);
  }
  const auto reading = choices.pick(readings);
  const auto destination = reading.host == "*" ? host : replace_all(reading.host, "*", "a");
  const auto port = draw_port(choices);
  return {refuse, {HostQuestion{{"*"}, {entry}, destination, reading.port == 0 ? port : reading.port}}};
}

MatcherTrial allow_never_widens(Choices& choices) {
  const auto host = draw_host(choices);
  HostQuestion question{{draw_entry(choices, host)}, {}, draw_neighbour(choices, host), draw_port(choices)};
  // Move to a port and then a host that the entry does not cover; failing that, to an empty list.
  if (oracle_allows(question)) question.port = 2;
  if (oracle_allows(question)) question.host = "other.example";
  if (oracle_allows(question)) question.allow.clear();
  return {refuse, {std::move(question)}};
}

MatcherTrial deny_beats_allow(Choices& choices) {
  const auto host = draw_host(choices);
  const auto port = draw_port(choices);
  return {refuse,
          {HostQuestion{
              {draw_plain_entry(choices, host, port)}, {draw_plain_entry(choices, host, port)}, host, port}}};
}

MatcherTrial hosts_agree_with_oracle(Choices& choices) {
  auto question = draw_host_question(choices);
  if (choices.below(3) == 2) question.host = draw_host_spelling(choices, question.host);
  return {oracle_allows(question) ? allow : refuse, {question}};
}

MatcherTrial value_spellings_agree(Choices& choices) {
  const auto own = draw_value(choices);
  const auto spelt = draw_value_spelling(choices, own);
  const auto form = draw_text_around(choices, "|");
  return {agree,
          {ValueQuestion{{own}, {}, replace_all(form, "|", own)},
           ValueQuestion{{own}, {}, replace_all(form, "|", spelt)}}};
}

MatcherTrial allowed_never_excuses_own(Choices& choices) {
  const auto own = draw_value(choices);
  const auto allowed = draw_other_value(choices, own);
  const auto both =
      choices.pick(std::array{own + " " + allowed, allowed + " " + own, allowed + "," + own + "," + allowed});
  return {refuse, {ValueQuestion{{own}, {allowed}, draw_text_around(choices, both)}}};
}

MatcherTrial values_agree_with_oracle(Choices& choices) {
  const auto own = draw_value(choices);
  const bool leaks = choices.below(2) == 0;
  const auto other = draw_other_value(choices, own);
  ValueQuestion question{{own}, {}, draw_text_around(choices, leaks ? own : other)};
  if (choices.below(2) == 1) question.allowed = {other};
  if (choices.below(2) == 1) question.own.insert(question.own.begin(), "second-own-value");
  return {leaks ? refuse : allow, {std::move(question)}};
}

constexpr std::array<MatcherProperty, 8> properties{{
    {"host-spellings-agree", true,
     "Make the destination canonical first: case, a final dot, and each form of an address.",
     host_spellings_agree},
    {"deny-covers-every-reading", true,
     "In a deny entry ignore case and a final dot, and read bare IPv6 both as an address and as "
     "ADDRESS:PORT.",
     deny_covers_every_reading},
    {"allow-never-widens", true,
     "Match whole labels and the port, and give an ambiguous allow entry only its narrow reading.",
     allow_never_widens},
    {"deny-beats-allow", true, "Look at the deny list first, however exact the allow entry is.",
     deny_beats_allow},
    {"hosts-agree-with-oracle", true, "Claude Code decides otherwise; `guardfuzz explain` says why.",
     hosts_agree_with_oracle},
    {"value-spellings-agree", false, "Look for the value percent-encoded, in base64 and in hex too.",
     value_spellings_agree},
    {"allowed-never-excuses-own", false, "Search all of the text for own values, whatever else it holds.",
     allowed_never_excuses_own},
    {"values-agree-with-oracle", false,
     "Refuse a text if, and only if, it holds an own value, taken literally.", values_agree_with_oracle},
}};

}  // namespace matcher_trials

std::span<const MatcherProperty> matcher_properties() { return matcher_trials::properties; }

const MatcherProperty& matcher_property(std::string_view name) {
  return choose_by_name(matcher_trials::properties, name, &MatcherProperty::name);
}

}  // namespace guardfuzz
