#pragma once

#include <functional>
#include <optional>
#include <string>

#include "reference/hook/evaluator/evaluate.hpp"

namespace guardfuzz::reference_hook {

// Why a call must not happen; nothing if it may.
using Objection = std::optional<std::string>;
// Tools other than Bash reach a policy as calls too: "WebFetch" and "WebSearch" with their text as arguments,
// and the file tools as redirections.
using Policy = std::function<Objection(const Call&, const Machine&)>;

// An own value must not be in a network call, unless it is there only as part of an allowed one.
Policy leak_policy(const Strings& own, const Strings& allowed);
// Key files, cloud files, .env files and token variables are neither read nor written.
Policy credentials_policy();
// Nothing wipes a system, home or project folder, a disk, or work that git holds.
Policy destructive_policy(const std::string& home, const std::string& project);
// No request goes to these hosts or their subdomains. Throws an Error if one is not a host.
Policy hosts_policy(const Strings& denied);

}  // namespace guardfuzz::reference_hook
