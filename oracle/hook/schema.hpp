#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/value_type.hpp"

namespace guardfuzz {

// One key of a handler, a reply or a tool's input, as the client validates it.
struct SchemaField {
  enum class Need { optional, required };

  std::string_view name;
  ValueType type = ValueType::text;
  Need need = Need::optional;
  std::string_view choices;  // separated by spaces
};

struct SchemaProblem {
  std::string field;
  std::string message;  // "`timeout` must be a number"
};

// Keys that the fields do not name are ignored.
std::vector<SchemaProblem> schema_problems(const Json& object, std::span<const SchemaField> fields);

}  // namespace guardfuzz
