#pragma once

#include "oracle/json.hpp"

namespace guardfuzz {

// Replaces each string, at any depth, by what `change` makes of it. Keys count, unless they are our own.
template <typename Change>
void change_strings(Json& value, const Change& change, bool keys_too = true) {
  if (value.is_string()) value = change(value.get<std::string>());
  if (!value.is_structured()) return;
  for (auto& member : value) change_strings(member, change, keys_too);
  if (!keys_too || !value.is_object()) return;
  Json::object_t renamed;
  for (auto& [key, member] : value.get_ref<Json::object_t&>())
    renamed.emplace_back(change(key), std::move(member));
  value = std::move(renamed);
}

}  // namespace guardfuzz
