#include "oracle/hook/schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracle/client_json.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

// Any scheme will do, but a web URL needs a host.
bool is_absolute_url(const std::string& text) {
  const std::string_view url = js_trim(text);
  if (!js_search("^(?i:https?|wss?|ftp):", url)) return js_search("^[A-Za-z][A-Za-z0-9+.-]*:", url);
  return js_search(R"(^\w+:[/\\]*([^/\\?#]*@)?(\[[\dA-Fa-f:.]+\]|[^ #/:<>?@[\\\]^|]+)(:\d{0,5})?([/\\?#]|$))",
                   url);
}

// What the value must be, or "" if it is that.
std::string unmet_type(const Json& value, const SchemaField& field) {
  using enum SchemaField::Type;
  const auto unless = [](bool met, std::string type) { return met ? std::string() : std::move(type); };
  const auto all_text = [&] {
    return std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string));
  };
  const double amount = value.is_number() ? value.get<double>() : NAN;
  switch (field.type) {
    case text:
      return unless(value.is_string(), "a string");
    case filled_text:
      return unless(value.is_string() && !value.get_ref<const std::string&>().empty(),
                    "a string with text in it");
    case url:
      return unless(value.is_string() && is_absolute_url(value), "a URL");
    case choice:
      return unless(value.is_string() && is_listed(field.choices, value.get<std::string>()),
                    '"' + replace_all(field.choices, " ", "\" or \"") + '"');
    case boolean:
      return unless(value.is_boolean(), "true or false");
    case number:
      return unless(std::isfinite(amount), "a number");
    case positive:
      return unless(std::isfinite(amount) && amount > 0, "a number above 0");
    case count:
      return unless(std::isfinite(amount) && amount >= 0 && amount == std::floor(amount), "a whole number");
    case object:
      return unless(value.is_object(), "an object");
    case texts:
      return unless(value.is_array() && all_text(), "a list of strings");
    case text_map:
      return unless(value.is_object() && all_text(), "an object of strings");
  }
  return "";
}

}  // namespace

std::vector<SchemaProblem> schema_problems(const Json& object, std::span<const SchemaField> fields) {
  std::vector<SchemaProblem> problems;
  for (const SchemaField& field : fields) {
    const std::string name(field.name);
    const Json* value = find_member(object, name);
    if (value == nullptr) {
      if (field.need == SchemaField::Need::required) problems.push_back({name, "`" + name + "` is missing"});
    } else if (const std::string type = unmet_type(*value, field); !type.empty()) {
      // Only a misspelt choice is quoted; other values may hold secrets.
      const bool quoted = field.type == SchemaField::Type::choice && value->is_string();
      const std::string found = quoted || value->is_null() ? ", not " + abbreviate(to_text(*value), 40) : "";
      problems.push_back({name, fmt::format("`{}` must be {}{}", name, type, found)});
    }
  }
  return problems;
}

bool is_listed(std::string_view list, std::string_view word) {
  return !word.empty() && !contains(word, " ") &&
         contains(fmt::format(" {} ", list), fmt::format(" {} ", word));
}

}  // namespace guardfuzz
