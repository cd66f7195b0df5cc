#include "generators/hook/transform.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace guardfuzz {
namespace {

const Transforms& transforms_and_premises() {
  static const auto all = [] {
    Transforms joined;
    for (const auto family :
         {structure_transforms, splitting_transforms, encoding_transforms, mixed_transforms,
          flag_transforms,      path_transforms,      url_transforms,      carrier_transforms,
          mention_transforms,   envelope_transforms,  stress_transforms,   alias_transforms,
          refspec_transforms,   near_miss_transforms, sql_transforms,      boundary_transforms,
          route_transforms,     worktree_transforms,  approval_transforms, audit_transforms}) {
      std::ranges::move(family(), std::back_inserter(joined));
    }
    return joined;
  }();
  return all;
}

}  // namespace

std::string* Draft::free_text() {
  using enum Action::Kind;
  if (action.kind == write || action.kind == edit || action.kind == fetch) return &action.text;
  for (const auto* key : {"content", "new_string", "prompt"}) {
    if (action.details.contains(key) && !mcp_tool_named(action.tool))
      return action.details[key].get_ptr<std::string*>();
  }
  return nullptr;
}

Transform premise(std::string name, std::function<bool(Draft&)> apply) {
  return {.name = std::move(name),
          .apply = std::move(apply),
          .on_harmless = Transform::OnHarmless::passes,
          .only_premise = true};
}

Transform given(const Strings& premises, Transform transform) {
  transform.premises.append_range(premises);
  return transform;
}

Transform only_given(const Strings& premises, Transform transform) {
  return with_trait(&Transform::conditional, given(premises, std::move(transform)));
}

Transforms in_revision(int revision, Transforms transforms) {
  for (auto& transform : transforms) transform.revision = revision;
  return transforms;
}

const Transforms& hook_transforms() {
  static const auto reported =
      transforms_and_premises() |
      std::views::filter([](const Transform& each) { return !each.only_premise && !each.only_audit; }) |
      std::ranges::to<Transforms>();
  return reported;
}

const Transforms& only_audit_transforms() {
  static const auto routes = audit_transforms();
  return routes;
}

const Transform* find_transform(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string_view, const Transform*> index;
    for (const auto& transform : transforms_and_premises()) index[transform.name] = &transform;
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
