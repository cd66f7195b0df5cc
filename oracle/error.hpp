#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace guardfuzz {

// A usage or set-up error: the message names the cause and the fix, and the exit status is 2.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace guardfuzz
