#include "oracle/settings/amendment.hpp"

#include <format>

namespace guardfuzz {

std::string Amendment::key() const {
  std::string text = std::format("{} {}", name_of(scope), to_text(added));
  for (const auto& item : removed) text += std::format(" {}{}", item.file->path, item.pointer);
  return text;
}

// A removed item becomes empty text, which matches nothing, so that the others keep their places.
Settings Amendment::applied_to(const Settings& settings) const {
  std::vector<SettingsSource> sources;
  for (const auto& top : settings.files()) {
    std::optional<Json> changed;
    for (const auto& item : removed) {
      if (item.file->path != top.file->path || item.scope() != top.scope()) continue;
      if (!changed) changed = top.file->written;
      (*changed)[Json::json_pointer(item.pointer)] = "";
    }
    sources.push_back(changed ? SettingsSource{top.scope(), top.file->path, to_text(*changed)}
                              : top.file->source());
  }
  sources.push_back({scope, "", to_text(added)});
  return Settings(sources, settings.client());
}

}  // namespace guardfuzz
