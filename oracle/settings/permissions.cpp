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

bool fetch_rule_matches(const PermissionRule& rule, const Endpoint& endpoint, ListKind list) {
  if (!rule.content || rule.content == "*") return fnmatch(rule.tool.c_str(), "WebFetch", 0) == 0;
  const auto domain = rule.domain();
  if (!domain) return false;
  const auto matches = [&](const HostPattern& pattern) {
    return pattern.matches(endpoint.host, endpoint.port);
  };
  if (std::ranges::any_of(read_entry(*domain, list), matches)) return true;
  // Unlike the sandbox, the tool lets a "*" stand anywhere within one label.
  return is_plain_name(replace_all(*domain, "*", "x")) &&
         fnmatch(replace_all(to_lower(*domain), ".", "/").c_str(),
                 replace_all(endpoint.host.text, ".", "/").c_str(), FNM_PATHNAME) == 0;
}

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

FetchRuling decide_web_fetch(const Settings& settings, const Endpoint& endpoint, PermissionMode mode) {
  const bool managed_only = settings.switched_on("/allowManagedPermissionRulesOnly").has_value();
  const auto asking = mode == PermissionMode::dont_ask ? Decision::deny : Decision::ask;
  for (const auto decision : {Decision::deny, Decision::ask, Decision::allow}) {
    const bool allows = decision == Decision::allow;
    for (const auto& item : settings.items(std::format("/permissions/{}", name_of(decision)))) {
      if (managed_only && item.scope() != Scope::managed) continue;
      const auto rule = read_permission_rule(item.text(), allows);
      if (fetch_rule_matches(rule, endpoint, allows ? ListKind::allow : ListKind::deny)) {
        return {decision == Decision::ask ? asking : decision, item};
      }
    }
  }
  return {mode == PermissionMode::bypass ? Decision::allow : asking};
}

}  // namespace guardfuzz
