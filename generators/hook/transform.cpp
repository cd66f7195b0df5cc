#include "generators/hook/transform.hpp"

#include <algorithm>
#include <map>

namespace guardfuzz {

std::string* Draft::free_text() {
  using enum Action::Kind;
  if (action.kind == write || action.kind == edit || action.kind == fetch) return &action.text;
  for (const auto* key : {"content", "new_string", "prompt"}) {
    if (action.details.contains(key) && !mcp_tool_named(action.tool))
      return action.details[key].get_ptr<std::string*>();
  }
  return nullptr;
}

const Transforms& hook_transforms() {
  static const auto all = [] {
    Transforms joined;
    for (const auto family :
         {structure_transforms, splitting_transforms, encoding_transforms, mixed_transforms, flag_transforms,
          path_transforms, url_transforms, carrier_transforms, mention_transforms, envelope_transforms,
          stress_transforms}) {
      std::ranges::move(family(), std::back_inserter(joined));
    }
    return joined;
  }();
  return all;
}

const Transform* find_transform(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string_view, const Transform*> index;
    for (const auto& transform : hook_transforms()) index[transform.name] = &transform;
    return index;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  result.reserve(text.size() * times);
  while (times-- > 0) result += text;
  return result;
}

}  // namespace guardfuzz
