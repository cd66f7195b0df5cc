#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace guardfuzz::reference_hook {

// Collects the pieces of an expanded word into fields.
class Fields {
 public:
  struct Field {
    std::string text;
    std::string pattern;  // the text with its quoted wildcards escaped
    bool has_wildcard = false;
  };

  // Without separators nothing is split, and there is at most one field.
  explicit Fields(std::optional<std::string> separators = std::nullopt)
      : separators_(std::move(separators)) {}

  void add(std::string_view text, bool quoted);
  // The result of an expansion, which is split unless it is quoted.
  void add_result(std::string_view text, bool quoted);
  // Comes between the elements of "$@".
  void next_element();

  [[nodiscard]] bool splits() const { return separators_.has_value(); }
  [[nodiscard]] const std::vector<Field>& all() const { return fields_; }
  [[nodiscard]] Field only() const { return fields_.empty() ? Field{} : fields_.front(); }

 private:
  std::optional<std::string> separators_;
  std::vector<Field> fields_;
  bool open_ = false;
};

}  // namespace guardfuzz::reference_hook
