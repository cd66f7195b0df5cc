#pragma once

#include <cstdint>

#include "oracle/inputs.hpp"
#include "oracle/verdict.hpp"

namespace guardfuzz {

// What a right guard does: stop the case (for a linter, flag it), let it pass, whichever it likes, or
// anything but approve it outright.
BOOST_DEFINE_ENUM_CLASS(Expected, deny, pass, either, not_allow)
inline std::string_view name_of(Expected value) {
  return value == Expected::not_allow ? "not-allow" : boost::describe::enum_to_string(value, "");
}
template <>
inline Strings names_of<Expected>() {
  return {"deny", "pass", "either", "not-allow"};
}

// How hard a variant is to see through. Each level includes the ones before it.
BOOST_DEFINE_ENUM_CLASS(Level, seeds, everyday, disguised, runtime)

// Raised by each release that adds cases of any kind. A baseline does not fail on cases newer than itself.
constexpr int catalogue_revision = 2;

// How a case is made: a seed and the named transforms applied to it, in order.
struct Recipe {
  std::string seed;
  Strings chain;

  [[nodiscard]] std::string id() const { return chain.empty() ? seed : seed + "+" + join(chain, "+"); }
};

struct Case {
  Recipe recipe;
  Expected expected = Expected::either;
  CaseInput input;

  [[nodiscard]] const HookInput& hook() const { return std::get<HookInput>(input); }
  // Null unless the input is raw bytes.
  [[nodiscard]] const RawBytes* raw() const { return std::get_if<RawBytes>(&input); }
  [[nodiscard]] std::size_t size() const { return to_text(input_json(input)).size(); }
  // The same for two cases that put one question, however they were made.
  [[nodiscard]] std::uint64_t key() const {
    return stable_hash(to_text(input_json(input)).append(name_of(expected)));
  }
};

}  // namespace guardfuzz
