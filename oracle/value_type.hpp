#pragma once

#include <string>
#include <string_view>

#include "oracle/json.hpp"

namespace guardfuzz {

// What the client requires of a value in a settings file, a hook's reply or a tool's input. `null` fits only
// `any`.
enum class ValueType {
  any,
  boolean,
  number,
  positive,
  whole,     // 0, 1, 2 and so on
  count,     // a whole number above 0
  fraction,  // 0 to 1
  text,
  filled_text,
  url,
  choice,
  list,
  texts,
  text_or_list,
  object,
  text_map,
  boolean_or_object,
  boolean_or_list,
};

// What the value must be, such as "true or false"; empty if it is that. `choices` are separated by spaces.
std::string unmet_type(const Json& value, ValueType type, std::string_view choices);

}  // namespace guardfuzz
