#pragma once

#include <functional>

#include "oracle/error.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

// The item that a user names, in any letter case and with spaces around. Throws an Error that lists the
// names.
template <typename Items, typename Name = std::identity>
const auto& choose_by_name(const Items& items, std::string_view text, Name name = {}) {
  Strings names;
  for (const auto& item : items) {
    if (to_lower(names.emplace_back(std::invoke(name, item))) == to_lower(trim(text))) return item;
  }
  throw Error("'{}' is not one of {}", text, join(names, ", "));
}

// The same for an enumeration whose values are the places of their names.
template <typename Enum, typename Names>
Enum choose_enum(const Names& names, std::string_view text) {
  return static_cast<Enum>(&choose_by_name(names, text) - names.data());
}

}  // namespace guardfuzz
