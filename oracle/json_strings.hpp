#pragma once

#include "oracle/json.hpp"

namespace guardfuzz {

// Replaces each string value, at any depth, by what `change` makes of it.
template <typename Change>
void change_strings(Json& value, const Change& change) {
  if (value.is_string()) value = change(value.get<std::string>());
  if (!value.is_structured()) return;
  for (auto& member : value) change_strings(member, change);
}

}  // namespace guardfuzz
