#pragma once

#include <string>
#include <string_view>

#include "oracle/text.hpp"

namespace guardfuzz::reference_hook {

// Finds one value in text that may be escaped, encoded or cut into pieces. Letter case is ignored.
class ValueSearch {
 public:
  ValueSearch(std::string_view value, const Strings& allowed);

  [[nodiscard]] bool found_in(std::string_view text, int encodings_left = 3) const;

 private:
  [[nodiscard]] std::string without_allowed(std::string_view text) const;
  [[nodiscard]] bool found_in_pieces(std::string_view text) const;
  [[nodiscard]] bool found_encoded(std::string_view text, int encodings_left) const;

  std::string value_;
  Strings covering_;  // the allowed values that contain it
};

}  // namespace guardfuzz::reference_hook
