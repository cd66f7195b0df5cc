// The parts of network.hpp that depend on permission rules and modes alone.
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <format>

#include "oracle/choice.hpp"
#include "oracle/error.hpp"
#include "oracle/settings/network.hpp"
#include "oracle/settings/permission_rule.hpp"

namespace guardfuzz {
namespace {

constexpr std::array<std::string_view, 6> permission_mode_names{"default", "acceptEdits",      "plan", "auto",
                                                                "dontAsk", "bypassPermissions"};

}  // namespace

std::string_view name_of(PermissionMode mode) {
  return permission_mode_names.at(static_cast<std::size_t>(mode));
}

PermissionMode parse_permission_mode(std::string_view name) {
  if (to_lower(trim(name)) == "manual") return PermissionMode::manual;
  return choose_enum<PermissionMode>(permission_mode_names, name);
}

PermissionMode session_mode(const Settings& settings, std::optional<PermissionMode> asked) {
  if (const auto usual = settings.winner("/permissions/defaultMode"); usual && !asked) {
    asked = parse_permission_mode(usual->text());
  }
  const bool disabled =
      (asked == PermissionMode::bypass && settings.winner("/permissions/disableBypassPermissionsMode")) ||
      (asked == PermissionMode::automatic &&
       (settings.winner("/permissions/disableAutoMode") || settings.winner("/disableAutoMode")));
  return asked && !disabled ? *asked : PermissionMode::manual;
}

bool fetch_rule_matches(std::string_view content, const Host& host, ListKind list) {
  auto domain = PermissionRule{"WebFetch", std::string(content)}.domain();
  if (!domain) return false;
  if (domain->ends_with('.')) domain->pop_back();
  const auto matches = [&](const HostPattern& pattern) {
    return pattern.port == 0 && pattern.matches(host, 0);
  };
  if (std::ranges::any_of(read_entry(*domain, list), matches)) return true;
  // A "*" may stand anywhere within one label.
  return is_plain_name(replace_all(*domain, "*", "x")) &&
         fnmatch(replace_all(to_lower(*domain), ".", "/").c_str(), replace_all(host.text, ".", "/").c_str(),
                 FNM_PATHNAME) == 0;
}

}  // namespace guardfuzz
