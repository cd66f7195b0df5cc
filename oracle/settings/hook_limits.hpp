#pragma once

#include <optional>
#include <string_view>

#include "oracle/settings/settings.hpp"

// The settings by which an administrator limits where hooks come from and what HTTP hooks may do.

namespace guardfuzz {

// strictPluginOnlyCustomization, if it leaves only plugins' and managed hooks.
std::optional<Setting> plugins_only_setting(const Settings& settings);

// Whether an entry of allowedHttpHookUrls covers the URL.
bool hook_url_matches(std::string_view pattern, std::string_view url);

// allowedHttpHookUrls, if it keeps that handler of that scope from running.
std::optional<Setting> hook_url_refusal(const Settings& settings, const Handler& handler, Scope scope);

// The handler with only those of its variables that httpHookAllowedEnvVars leaves it.
Handler with_allowed_variables(const Settings& settings, Handler handler, Scope scope);

}  // namespace guardfuzz
