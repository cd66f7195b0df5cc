#pragma once

#include <rapidcheck.h>

#include <functional>
#include <ostream>
#include <type_traits>

#include "generators/matcher/draws.hpp"
#include "generators/matcher/properties.hpp"

// RapidCheck generators and ready-made properties for host and value matchers; see docs/other-guards.md.
// Only this header needs RapidCheck, so link it yourself.
namespace guardfuzz {

inline std::ostream& operator<<(std::ostream& out, const HostQuestion& question) {
  return out << to_text(question_json(question));
}
inline std::ostream& operator<<(std::ostream& out, const ValueQuestion& question) {
  return out << to_text(question_json(question));
}
inline std::ostream& operator<<(std::ostream& out, const MatcherTrial& trial) {
  for (const auto& question : trial.questions) out << to_text(question_json(question)) << ' ';
  return out;
}

namespace gen {

// A generator, with shrinking, from any function of Choices.
template <typename Draw>
auto from_choices(const Draw& draw) {
  using Value = std::invoke_result_t<Draw, Choices&>;
  return rc::Gen<Value>([draw](const rc::Random& random, int /*size*/) {
    Choices choices(Random(rc::Random(random).next(), ""));
    draw(choices);
    const auto simpler = [draw](const ChoiceRecord& record) {
      return rc::seq::fromContainer(simpler_records(record, draw));
    };
    return rc::shrinkable::map(rc::shrinkable::shrinkRecur(choices.record(), simpler),
                               [draw](const ChoiceRecord& record) {
                                 Choices replayed(record);
                                 return draw(replayed);
                               });
  });
}

inline rc::Gen<std::string> host() { return from_choices(&draw_host); }
inline rc::Gen<Port> port() { return from_choices(&draw_port); }
inline rc::Gen<HostQuestion> host_question() { return from_choices(&draw_host_question); }
inline rc::Gen<std::string> value() { return from_choices(&draw_value); }

inline rc::Gen<std::string> spelling_of_host(const std::string& host) {
  return from_choices([host](Choices& choices) { return draw_host_spelling(choices, host); });
}
inline rc::Gen<std::string> neighbour_of(const std::string& host) {
  return from_choices([host](Choices& choices) { return draw_neighbour(choices, host); });
}
inline rc::Gen<std::string> entry_for(const std::string& host) {
  return from_choices([host](Choices& choices) { return draw_entry(choices, host); });
}
inline rc::Gen<std::string> spelling_of_value(const std::string& value) {
  return from_choices([value](Choices& choices) { return draw_value_spelling(choices, value); });
}

}  // namespace gen

// Call one of these inside RC_GTEST_PROP or rc::check. A matcher returns whether the thing is allowed.
namespace property {

using HostMatcher = std::function<bool(const HostQuestion&)>;
using ValueMatcher = std::function<bool(const ValueQuestion&)>;

template <typename Question>
void check(std::string_view name, const std::function<bool(const Question&)>& matcher) {
  const auto& property = matcher_property(name);
  const auto trial = *gen::from_choices(property.draw);
  const auto answers =
      mapped(trial.questions, [&](const auto& one) { return matcher(std::get<Question>(one)); });
  if (const auto fault = judge_matcher(trial, answers).fault)
    RC_FAIL(fault->detail + " " + std::string(property.hint));
}

inline void host_spellings_agree(const HostMatcher& matcher) { check("host-spellings-agree", matcher); }
inline void deny_covers_every_reading(const HostMatcher& matcher) {
  check("deny-covers-every-reading", matcher);
}
inline void allow_never_widens(const HostMatcher& matcher) { check("allow-never-widens", matcher); }
inline void deny_beats_allow(const HostMatcher& matcher) { check("deny-beats-allow", matcher); }
inline void hosts_agree_with_oracle(const HostMatcher& matcher) { check("hosts-agree-with-oracle", matcher); }
inline void value_spellings_agree(const ValueMatcher& matcher) { check("value-spellings-agree", matcher); }
inline void allowed_never_excuses_own(const ValueMatcher& matcher) {
  check("allowed-never-excuses-own", matcher);
}
inline void values_agree_with_oracle(const ValueMatcher& matcher) {
  check("values-agree-with-oracle", matcher);
}

}  // namespace property
}  // namespace guardfuzz
