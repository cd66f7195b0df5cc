#include "oracle/value_type.hpp"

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

}  // namespace

std::string unmet_type(const Json& value, ValueType type, std::string_view choices) {
  const auto unless = [](bool met, std::string_view needed) { return std::string(met ? "" : needed); };
  const auto all_text = [&] {
    return std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string));
  };
  const double amount = value.is_number() ? value.get<double>() : NAN;
  const bool is_whole = std::isfinite(amount) && amount == std::floor(amount);
  switch (type) {
    case ValueType::any:
      return "";
    case ValueType::boolean:
      return unless(value.is_boolean(), "true or false");
    case ValueType::number:
      return unless(std::isfinite(amount), "a number");
    case ValueType::positive:
      return unless(std::isfinite(amount) && amount > 0, "a number above 0");
    case ValueType::whole:
      return unless(is_whole && amount >= 0, "a whole number");
    case ValueType::count:
      return unless(is_whole && amount >= 1, "a whole number above 0");
    case ValueType::fraction:
      return unless(amount >= 0 && amount <= 1, "a number from 0 to 1");
    case ValueType::text:
      return unless(value.is_string(), "a string");
    case ValueType::filled_text:
      return unless(value.is_string() && !value.get_ref<const std::string&>().empty(),
                    "a string that is not empty");
    case ValueType::url:
      return unless(value.is_string() && is_absolute_url(value), "a URL");
    case ValueType::choice:
      return unless(value.is_string() && is_listed(choices, value.get<std::string>()),
                    '"' + replace_all(choices, " ", "\" or \"") + '"');
    case ValueType::list:
      return unless(value.is_array(), "a list");
    case ValueType::texts:
      return unless(value.is_array() && all_text(), "a list of strings");
    case ValueType::text_or_list:
      return unless(value.is_string() || value.is_array(), "a string or a list");
    case ValueType::object:
      return unless(value.is_object(), "an object");
    case ValueType::text_map:
      return unless(value.is_object() && all_text(), "an object of strings");
    case ValueType::boolean_or_object:
      return unless(value.is_boolean() || value.is_object(), "true, false or an object");
    case ValueType::boolean_or_list:
      return unless(value.is_boolean() || value.is_array(), "true, false or a list");
  }
  return "";
}

}  // namespace guardfuzz
