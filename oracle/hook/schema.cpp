#include "oracle/hook/schema.hpp"

#include <format>

#include "oracle/text.hpp"

namespace guardfuzz {

std::vector<SchemaProblem> schema_problems(const Json& object, std::span<const SchemaField> fields) {
  std::vector<SchemaProblem> problems;
  for (const SchemaField& field : fields) {
    const std::string name(field.name);
    const Json* value = find_member(object, name);
    if (value == nullptr) {
      if (field.need == SchemaField::Need::required) problems.push_back({name, "`" + name + "` is missing"});
    } else if (const std::string type = unmet_type(*value, field.type, field.choices); !type.empty()) {
      // Only a misspelt choice is quoted; other values may hold secrets.
      const bool quoted = field.type == ValueType::choice && value->is_string();
      const std::string found = quoted || value->is_null() ? ", not " + abbreviate(to_text(*value), 40) : "";
      problems.push_back({name, std::format("`{}` must be {}{}", name, type, found)});
    }
  }
  return problems;
}

}  // namespace guardfuzz
