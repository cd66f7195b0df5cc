#include "oracle/json.hpp"

namespace guardfuzz {

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json* find_member(const Json& object, std::string_view key) {
  const auto found = object.find(key);
  return found == object.end() ? nullptr : &*found;
}

std::string string_member(const Json& object, std::string_view key) {
  const Json* value = find_member(object, key);
  return value != nullptr && value->is_string() ? value->get<std::string>() : "";
}

bool member_is(const Json& object, std::string_view key, const Json& value) {
  const Json* found = find_member(object, key);
  return found != nullptr && *found == value;
}

std::string child_pointer(const std::string& parent, std::string_view key) {
  return parent + (Json::json_pointer() / std::string(key)).to_string();
}

std::string child_pointer(const std::string& parent, std::size_t index) {
  return parent + "/" + std::to_string(index);
}

std::string cause_of(const Json::exception& error) {
  std::string_view cause = error.what();
  cause = cause.substr(0, cause.find("; last read"));
  for (const std::string_view lead : {"] ", " - "}) {
    if (const auto at = cause.find(lead); at != std::string_view::npos) cause.remove_prefix(at + lead.size());
  }
  return std::string(cause);
}

}  // namespace guardfuzz
