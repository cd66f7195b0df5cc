#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/json.hpp"

namespace guardfuzz {

// Both count from 1; the column counts characters.
struct Position {
  std::size_t line = 1;
  std::size_t column = 1;
};

Position position_at(std::string_view text, std::size_t offset);

// "/sandbox/credentials/files/0" as people write it: "sandbox.credentials.files[0]".
std::string dotted(std::string_view pointer);

// Where each value of a JSON text stands.
class SourceMap {
 public:
  static constexpr std::size_t deepest_nesting = 100;

  // A member that a later one with the same key replaces.
  struct Duplicate {
    std::string key;
    Position lost;
    Position kept;
  };

  SourceMap() = default;
  // `text` is valid JSON, or the start of it. Throws Error if it nests deeper than the limit.
  explicit SourceMap(std::string_view text);

  // Of a member's key or of an item; of the nearest value around it if there is no such thing.
  [[nodiscard]] Position find(std::string_view pointer) const;
  [[nodiscard]] const std::vector<Duplicate>& duplicates() const { return duplicates_; }

 private:
  struct Node {
    Position position;
    std::vector<std::size_t> items;
    std::map<std::string, std::size_t, std::less<>> members;
  };

  std::vector<Node> nodes_;
  std::vector<Duplicate> duplicates_;
};

}  // namespace guardfuzz
