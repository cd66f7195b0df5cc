#pragma once

#include <boost/describe/enum.hpp>
#include <boost/describe/enum_to_string.hpp>

#include "oracle/choice.hpp"

namespace guardfuzz {

// An enumeration from BOOST_DEFINE_ENUM_CLASS, whose values are written in files by their own names.
template <typename Enum>
concept NamedEnum = boost::describe::has_describe_enumerators<Enum>::value;

std::string_view name_of(NamedEnum auto value) { return boost::describe::enum_to_string(value, ""); }

template <NamedEnum Enum>
Strings names_of() {
  Strings names;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto value) { names.emplace_back(value.name); });
  return names;
}

// Ignores letter case and surrounding spaces, and throws an Error that lists the names.
template <NamedEnum Enum>
Enum parse_enum(std::string_view text) {
  return choose_enum<Enum>(names_of<Enum>(), text);
}

}  // namespace guardfuzz
