#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace guardfuzz::fuzzing {

// Each parsers/NAME.cpp defines a function NAME of this type. It returns if every property holds.
using Check = void(std::string_view input);

inline void require(bool holds, std::string_view property,
                    std::source_location where = std::source_location::current()) {
  if (holds) return;
  throw std::logic_error(std::string(where.file_name()) + ':' + std::to_string(where.line()) +
                         ": it does not hold that " + std::string(property));
}

// Removes the input's first line and returns it, for targets that take several texts.
inline std::string take_line(std::string_view& input) {
  const auto end = input.find('\n');
  std::string line(input.substr(0, end));
  input.remove_prefix(end == std::string_view::npos ? input.size() : end + 1);
  return line;
}

}  // namespace guardfuzz::fuzzing
