#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/json.hpp"
#include "oracle/settings/version.hpp"
#include "oracle/value_type.hpp"

namespace guardfuzz {

// What the client requires of one key. Keys that it accepts with any value have the shape `any`.
struct KeySchema {
  // The scopes in which it has an effect.
  enum class Reach { anywhere, trusted, managed };

  ValueType shape = ValueType::any;
  std::string_view choices;  // separated by spaces
  Reach reach = Reach::anywhere;
  ClientVersion first_version;
  // The restrictive value that a managed file's invalid one becomes.
  std::optional<bool> lock;
  bool nullable = false;
  bool required = false;
  bool lenient = false;  // a bad value is dropped and the file is kept
  // "*" stands for every item of a list, or every member of an object whose keys are free.
  std::map<std::string, KeySchema, std::less<>> members;

  [[nodiscard]] const KeySchema* member(std::string_view key) const;
  [[nodiscard]] bool accepts(const Json& value) const;
  [[nodiscard]] std::string expectation() const;  // "true or false"
};

// The top of a settings file. It is not complete: the client ignores keys that it does not know, and so do
// we.
const KeySchema& settings_schema();

// Whether the key at that pointer, or one above it, only ever restricts.
bool is_protection(std::string_view pointer);

// "a string", "null", ...
std::string describe_type(const Json& value);

}  // namespace guardfuzz
