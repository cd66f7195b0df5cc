#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace guardfuzz {

// A usage or set-up error: the message names the cause and the fix, and the exit status is 2.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace guardfuzz
