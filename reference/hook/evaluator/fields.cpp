#include "reference/hook/evaluator/fields.hpp"

namespace guardfuzz::reference_hook {

void Fields::add(std::string_view text, bool quoted) {
  if (text.empty() && !quoted) return;
  if (!open_) fields_.emplace_back();
  open_ = true;
  auto& field = fields_.back();
  field.text += text;
  for (const char c : text) {
    const bool wildcard = c == '*' || c == '?' || c == '[';
    if (quoted && (wildcard || c == '\\')) field.pattern += '\\';
    field.pattern += c;
    field.has_wildcard |= wildcard && !quoted;
  }
}

void Fields::add_result(std::string_view text, bool quoted) {
  while (!quoted && separators_) {
    const auto end = text.find_first_of(*separators_);
    if (end == std::string_view::npos) break;
    add(text.substr(0, end), false);
    open_ = false;
    text.remove_prefix(end + 1);
  }
  add(text, quoted);
}

void Fields::next_element() {
  if (separators_) {
    open_ = false;
  } else {
    add(" ", true);
  }
}

}  // namespace guardfuzz::reference_hook
