#pragma once

#include <format>
#include <string>

namespace guardfuzz {

// A position in a guard's source or in a settings file.
struct SourcePlace {
  std::string file;
  std::size_t line = 1;
  std::size_t column = 1;

  [[nodiscard]] std::string text() const { return std::format("{}:{}", file, line); }
  auto operator<=>(const SourcePlace&) const = default;
};

}  // namespace guardfuzz
