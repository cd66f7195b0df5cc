#include "oracle/settings/settings.hpp"

#include <algorithm>
#include <format>

#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "oracle/settings/hook_limits.hpp"

namespace guardfuzz {

std::optional<Setting> Setting::find(std::string_view below) const {
  const Json* found = value;
  for (auto rest = below; found != nullptr && !rest.empty();) {
    const auto end = std::min(rest.find('/', 1), rest.size());
    found = find_member(*found, rest.substr(1, end - 1));
    rest.remove_prefix(end);
  }
  if (found == nullptr || found->is_null()) return std::nullopt;
  return Setting{file, pointer + std::string(below), found};
}

std::vector<Setting> Setting::items(std::string_view below) const {
  std::vector<Setting> result;
  const auto list = find(below);
  for (std::size_t i = 0; list && list->value->is_array() && i < list->value->size(); ++i) {
    const Json& item = (*list->value)[i];
    if (!item.is_null()) result.push_back({file, child_pointer(list->pointer, i), &item});
  }
  return result;
}

Settings::Settings(const std::vector<SettingsSource>& sources, const ClientModel& client) : client_(client) {
  for (const auto& source : sources) {
    const auto file = std::make_shared<const SettingsFile>(read_settings_file(source, client));
    files_.insert(std::ranges::upper_bound(files_, source.scope, {}, &Setting::scope),
                  {file, "", &file->content});
  }
}

Settings Settings::of_user(const Json& content, const ClientModel& client) {
  return Settings({{Scope::user, "settings.json", to_text(content)}}, client);
}

const SettingsFile* Settings::startup_blocker() const {
  for (const auto& top : files_) {
    if (top.file->fate == SettingsFile::Fate::stops_startup) return top.file.get();
  }
  return nullptr;
}

std::vector<Setting> Settings::all(std::string_view pointer) const {
  std::vector<Setting> result;
  for (const auto& top : files_) {
    if (top.file->fate != SettingsFile::Fate::loaded) continue;
    if (auto found = top.find(pointer)) result.push_back(std::move(*found));
  }
  return result;
}

std::vector<Setting> Settings::items(std::string_view pointer) const {
  std::vector<Setting> result;
  for (const auto& list : all(pointer)) std::ranges::move(list.items(""), std::back_inserter(result));
  return result;
}

std::optional<Setting> Settings::winner(std::string_view pointer) const {
  const auto values = all(pointer);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

std::optional<Setting> Settings::switched_on(std::string_view pointer) const {
  const auto found = winner(pointer);
  return found && *found->value == true ? found : std::nullopt;
}

std::optional<Setting> Settings::sandbox_requirement() const {
  auto escape = winner("/sandbox/allowUnsandboxedCommands");
  if (escape && escape->scope() >= Scope::flag && *escape->value == false) return escape;
  return switched_on("/sandbox/network/allowManagedDomainsOnly");
}

std::optional<Setting> Settings::sandbox_switch() const {
  auto values = all("/sandbox/enabled");
  if (sandbox_requirement()) {
    std::erase_if(values, [](const Setting& s) { return is_repository(s.scope()) && *s.value == false; });
  }
  return values.empty() ? std::nullopt : std::optional(values.back());
}

bool Settings::sandboxed() const {
  const auto enabled = sandbox_switch();
  return enabled && *enabled->value == true;
}

std::optional<ClientVersion> Settings::version_cap() const {
  const auto cap = winner("/requiredMaximumVersion");
  if (!cap || cap->scope() != Scope::managed || !js_search(R"(^\d{1,9}\.\d{1,9}\.\d{1,9}$)", cap->text()))
    return std::nullopt;
  return ClientVersion::parse(cap->text());
}

std::optional<Setting> hooks_switched_off(const Settings& settings, Scope scope, bool in_plugin) {
  auto disabled = settings.switched_on("/disableAllHooks");
  // Only an administrator can switch off an administrator's hooks.
  if (scope == Scope::managed) return disabled && disabled->scope() == scope ? disabled : std::nullopt;
  if (disabled) return disabled;
  auto managed_only = settings.switched_on("/allowManagedHooksOnly");
  return managed_only || in_plugin ? managed_only : plugins_only_setting(settings);
}

std::string why_switched_off(const Settings& settings, const Handler& handler, Scope scope) {
  auto off = hooks_switched_off(settings, scope, !handler.plugin_root.empty());
  if (!off) off = hook_url_refusal(settings, handler, scope);
  return off ? std::format("{}: {} switches it off.", off->where(), dotted(off->pointer)) : "";
}

LoadedHooks load_hooks(const Settings& settings) {
  LoadedHooks hooks;
  for (const auto& top : settings.files()) {
    const auto* const blocker = settings.startup_blocker();
    const auto not_loaded = (blocker != nullptr ? *blocker : *top.file).why_not_loaded();
    for (const auto& handler : top.file->handlers) {
      const auto reason = not_loaded.empty() ? why_switched_off(settings, handler, top.scope()) : not_loaded;
      if (reason.empty()) {
        hooks.handlers.push_back(with_allowed_variables(settings, handler, top.scope()));
      } else {
        hooks.dropped.push_back({handler, reason});
      }
    }
  }
  return hooks;
}

}  // namespace guardfuzz
