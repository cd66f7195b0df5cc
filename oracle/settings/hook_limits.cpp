#include "oracle/settings/hook_limits.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace guardfuzz {
namespace {

struct HookUrlParts {
  std::string scheme;
  std::string host;
  std::string port;
  std::string path;  // with the query
};

std::optional<HookUrlParts> hook_url_parts(std::string_view url) {
  const auto scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return std::nullopt;
  const auto rest = url.substr(scheme_end + 3, url.find('#') - scheme_end - 3);
  const auto authority = rest.substr(0, rest.find_first_of("/?"));
  const auto colon = authority.ends_with(']') ? std::string_view::npos : authority.rfind(':');
  return {{to_lower(url.substr(0, scheme_end)), to_lower(authority.substr(0, colon)),
           colon == std::string_view::npos ? "" : std::string(authority.substr(colon + 1)),
           std::string(rest.substr(authority.size()))}};
}

// Only "*" is special.
bool stars_match(const std::string& pattern, const std::string& text) {
  const auto escaped = replace_all(replace_all(replace_all(pattern, "\\", "\\\\"), "?", "\\?"), "[", "\\[");
  return ::fnmatch(escaped.c_str(), text.c_str(), 0) == 0;
}

// The setting that puts the list in force for hooks of that scope. Only a managed one binds managed hooks,
// though every scope then adds entries.
std::optional<Setting> list_in_force(const Settings& settings, std::string_view pointer, Scope scope) {
  const auto highest = settings.winner(pointer);
  return highest && (scope != Scope::managed || highest->scope() == scope) ? highest : std::nullopt;
}

}  // namespace

std::optional<Setting> plugins_only_setting(const Settings& settings) {
  for (const auto& setting : settings.all("/strictPluginOnlyCustomization")) {
    const auto& value = *setting.value;
    // A value of the wrong type locks everything.
    const bool locks = value.is_array() ? std::ranges::contains(value, Json("hooks")) : value != false;
    if (locks && setting.scope() == Scope::managed) return setting;
  }
  return std::nullopt;
}

bool hook_url_matches(std::string_view pattern, std::string_view url) {
  const auto wanted = hook_url_parts(pattern);
  const auto given = hook_url_parts(url);
  if (!wanted || !given) return pattern == "*";
  const std::string usual_port = given->scheme == "https" ? "443" : "80";
  const auto port = !wanted->port.empty() ? wanted->port : wanted->host.ends_with('*') ? "*" : usual_port;
  return stars_match(wanted->scheme, given->scheme) && stars_match(wanted->host, given->host) &&
         stars_match(port, given->port.empty() ? usual_port : given->port) &&
         (wanted->path.empty() ||
          stars_match(wanted->path, given->path.starts_with('/') ? given->path : "/" + given->path));
}

std::optional<Setting> hook_url_refusal(const Settings& settings, const Handler& handler, Scope scope) {
  constexpr std::string_view pointer = "/allowedHttpHookUrls";
  const auto covers = [&](const Setting& entry) { return hook_url_matches(entry.text(), handler.url); };
  if (handler.url.empty() || std::ranges::any_of(settings.items(pointer), covers)) return std::nullopt;
  return list_in_force(settings, pointer, scope);
}

Handler with_allowed_variables(const Settings& settings, Handler handler, Scope scope) {
  constexpr std::string_view pointer = "/httpHookAllowedEnvVars";
  if (!list_in_force(settings, pointer, scope)) return handler;
  const auto allowed = settings.items(pointer);
  std::erase_if(handler.allowed_env_vars, [&](const std::string& name) {
    return !std::ranges::contains(allowed, name, &Setting::text);
  });
  return handler;
}

}  // namespace guardfuzz
