#include "oracle/settings/schema.hpp"

#include <format>

#include "oracle/js_regex.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace schema_table {

using enum ValueType;
constexpr auto trusted = KeySchema::Reach::trusted;
constexpr auto managed = KeySchema::Reach::managed;

void add(KeySchema& parent, std::string_view keys, const KeySchema& schema) {
  for (const auto& key : split(keys, ' ')) parent.members[key] = schema;
}

KeySchema holding(KeySchema container, const KeySchema& each) {
  container.members["*"] = each;
  return container;
}

KeySchema strings() { return holding({list}, {text}); }

KeySchema network() {
  KeySchema tls{.shape = object, .reach = trusted};
  add(tls, "caCertPath caKeyPath", {filled_text});
  add(tls, "excludeDomains extraCaCertPaths", strings());
  tls.members["excludeDomains"].first_version = since::tls_exclusions;

  KeySchema keys{object};
  add(keys, "allowedDomains deniedDomains allowUnixSockets allowMachLookup", strings());
  add(keys, "strictAllowlist",
      {.shape = boolean, .reach = trusted, .first_version = since::strict_allowlist, .lock = true});
  add(keys, "allowManagedDomainsOnly", {.shape = boolean, .reach = managed, .lock = true});
  add(keys, "allowAllUnixSockets allowLocalBinding", {.shape = boolean, .lock = false});
  add(keys, "httpProxyPort socksProxyPort", {number});
  add(keys, "tlsTerminate", tls);
  return keys;
}

KeySchema credentials() {
  KeySchema variable{object};
  add(variable, "mode", {.shape = choice, .choices = "deny mask", .required = true});
  add(variable, "injectHosts maskClaims", strings());
  add(variable, "extract", {text});
  add(variable, "onExtractNoMatch", {choice, "warn deny error"});
  add(variable, "decode", {choice, "jwt"});
  KeySchema file = variable;
  add(variable, "name", {.shape = text, .required = true});
  add(file, "path", {.shape = filled_text, .required = true});
  add(file, "maskDuplicates", {boolean});
  KeySchema pair{object};
  add(pair, "accessKeyIdVar secretAccessKeyVar", {.shape = text, .required = true});
  KeySchema signing{object};
  add(signing, "streaming presigned sigv4a", {choice, "deny passthrough"});

  KeySchema keys{object};
  add(keys, "envVars", holding({list}, variable));
  add(keys, "files", holding({list}, file));
  add(keys, "awsPairs", holding({list}, pair));
  add(keys, "sigv4", signing);
  add(keys, "allowPlaintextInject", {.shape = boolean, .reach = trusted, .lock = false});
  add(keys, "preset", {choice, "standard none", trusted, since::hidden_credentials});
  return keys;
}

KeySchema sandbox() {
  KeySchema filesystem{object};
  add(filesystem, "allowRead denyRead allowWrite denyWrite", strings());
  add(filesystem, "allowManagedReadPathsOnly", {.shape = boolean, .reach = managed, .lock = true});
  add(filesystem, "disabled", {.shape = boolean, .reach = trusted, .lock = false});
  KeySchema ripgrep{object};
  add(ripgrep, "command", {.shape = text, .required = true});
  add(ripgrep, "args", strings());

  KeySchema keys{object};
  add(keys, "enabled", {.shape = boolean, .lock = true});
  add(keys, "failIfUnavailable", {boolean});
  add(keys,
      "autoAllowBashIfSandboxed allowUnsandboxedCommands enableWeakerNestedSandbox allowAppleEvents "
      "enableWeakerNetworkIsolation allowNestedUserNamespaces allowNewRepositories",
      {.shape = boolean, .lock = false});
  add(keys, "excludedCommands", strings());
  add(keys, "ignoreViolations", holding({object}, strings()));
  add(keys, "windows", {object});
  add(keys, "ripgrep", ripgrep);
  add(keys, "network", network());
  add(keys, "filesystem", filesystem);
  add(keys, "credentials", credentials());
  return keys;
}

KeySchema permissions() {
  KeySchema keys{object};
  add(keys, "allow ask deny", holding({list}, {.shape = text, .lenient = true}));
  add(keys, "additionalDirectories", strings());
  add(keys, "defaultMode", {choice, "default manual acceptEdits plan auto dontAsk bypassPermissions"});
  add(keys, "disableBypassPermissionsMode disableAutoMode", {choice, "disable"});
  add(keys, "blockReadsOutsideWorkingDirectories", {boolean});
  return keys;
}

// These have nothing to do with the sandbox, but a wrong type in one of them discards the file all the same.
void add_other_keys(KeySchema& keys) {
  add(keys,
      "$schema advisorModel agent apiKeyHelper autoMemoryDirectory awsAuthRefresh awsCredentialExport "
      "claudeMd "
      "gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory "
      "pluginTrustMessage proxyAuthHelper prUrlTemplate requiredMaximumVersion requiredMinimumVersion",
      {text});
  add(keys,
      "alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled autoMemoryEnabled autoScrollEnabled "
      "awaySummaryEnabled fastMode forceRemoteSettingsRefresh includeCoAuthoredBy includeGitInstructions "
      "prefersReducedMotion promptSuggestionEnabled respectGitignore showClearContextOnPlanAccept "
      "showThinkingSummaries showTurnDuration spinnerTipsEnabled syntaxHighlightingDisabled "
      "terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled verbose voiceEnabled "
      "wslInheritsWindowsSettings",
      {boolean});
  add(keys,
      "allowManagedMcpServersOnly channelsEnabled disableAgentView disableBundledSkills disableRemoteControl "
      "disableSkillShellExecution disableWorkflows enableAllProjectMcpServers enforceAvailableModels "
      "fastModePerSessionOptIn fileCheckpointingEnabled skipAutoPermissionPrompt "
      "skipDangerousModePermissionPrompt skipWebFetchPreflight useAutoModeDuringPlan",
      {.shape = boolean, .nullable = true});
  add(keys,
      "allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements fallbackModel "
      "httpHookAllowedEnvVars",
      strings());
  add(keys, "disabledMcpjsonServers enabledMcpjsonServers forceLoginOrgUUID",
      holding({text_or_list}, {text}));
  add(keys, "allowedChannelPlugins sshConfigs", holding({list}, {object}));
  add(keys, "blockedMarketplaces strictKnownMarketplaces",
      holding({.shape = list, .nullable = true}, {object}));
  add(keys, "allowedMcpServers deniedMcpServers", {.shape = list, .lenient = true});
  add(keys, "extraKnownMarketplaces", {.shape = object, .lenient = true});
  add(keys, "autoMode env pluginConfigs remote spinnerVerbs voice worktree", {object});
  add(keys, "modelOverrides", holding({object}, {text}));
  add(keys, "enabledPlugins", holding({object}, {boolean_or_list}));
  add(keys, "skillOverrides", holding({object}, {choice, "on name-only user-invocable-only off"}));
  add(keys, "cleanupPeriodDays skillListingMaxDescChars", {count});
  add(keys, "feedbackSurveyRate skillListingBudgetFraction", {fraction});
  add(keys, "autoUpdatesChannel", {choice, "latest stable rc"});
  add(keys, "defaultShell", {choice, "bash powershell"});
  add(keys, "parentSettingsBehavior", {choice, "first-wins merge"});
  add(keys, "tui", {choice, "default fullscreen"});
  add(keys, "disableAutoMode", {.shape = choice, .choices = "disable", .nullable = true});
  add(keys, "teammateMode", {.shape = choice, .choices = "auto tmux iterm2 in-process", .lenient = true});

  KeySchema attribution{boolean_or_object};
  add(attribution, "commit pr", {text});
  add(keys, "attribution", attribution);
  KeySchema command{object};
  add(command, "type", {.shape = choice, .choices = "command", .required = true});
  add(command, "command", {.shape = text, .required = true});
  add(keys, "fileSuggestion", command);
  add(command, "padding", {number});
  add(keys, "statusLine", command);
}

KeySchema top() {
  KeySchema keys{object};
  add(keys, "sandbox", sandbox());
  add(keys, "permissions", permissions());
  add(keys, "hooks", {any});  // read_hooks() judges it
  add(keys, "feedbackSurveyState", {any});
  add(keys, "disableAllHooks", {boolean});
  add(keys, "allowManagedHooksOnly allowManagedPermissionRulesOnly",
      {.shape = boolean, .reach = managed, .lock = true, .nullable = true});
  add_other_keys(keys);
  return keys;
}

}  // namespace schema_table

const KeySchema& settings_schema() {
  static const KeySchema schema = schema_table::top();
  return schema;
}

bool is_protection(std::string_view pointer) {
  return js_search(
      "^/(sandbox|permissions|hooks)$|/"
      "(ask|deny|deny(Read|Write)|deniedDomains|strictAllowlist|enabled|credentials|"
      "failIfUnavailable|allowUnsandboxedCommands|allowManaged\\w+|disable(BypassPermissions|Auto)Mode|"
      "blockReads\\w+|PreToolUse)(/|$)",
      pointer);
}

const KeySchema* KeySchema::member(std::string_view key) const {
  auto found = members.find(key);
  if (found == members.end()) found = members.find("*");
  return found == members.end() ? nullptr : &found->second;
}

bool KeySchema::accepts(const Json& value) const {
  return (value.is_null() && nullable) || unmet_type(value, shape, choices).empty();
}

std::string KeySchema::expectation() const { return unmet_type(nullptr, shape, choices); }

std::string describe_type(const Json& value) {
  if (value.is_null()) return "null";
  if (value.is_object()) return "an object";
  return value.is_array() ? "a list" : std::format("a {}", value.type_name());
}

}  // namespace guardfuzz
