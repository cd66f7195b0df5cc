#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/json.hpp"

namespace guardfuzz {

// One key of a handler, a reply or a tool's input, as the client validates it. `null` fits no type.
struct SchemaField {
  enum class Type {
    text,
    filled_text,
    url,
    choice,
    boolean,
    number,
    positive,
    count,
    object,
    texts,
    text_map
  };
  enum class Need { optional, required };

  std::string_view name;
  Type type = Type::text;
  Need need = Need::optional;
  std::string_view choices;  // separated by spaces
};

struct SchemaProblem {
  std::string field;
  std::string message;  // "`timeout` must be a number"
};

// Keys that the fields do not name are ignored.
std::vector<SchemaProblem> schema_problems(const Json& object, std::span<const SchemaField> fields);

// Whether the word is in a list that is separated by spaces.
bool is_listed(std::string_view list, std::string_view word);

}  // namespace guardfuzz
