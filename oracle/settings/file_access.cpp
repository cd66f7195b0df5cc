#include "oracle/settings/file_access.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <format>

#include "oracle/paths.hpp"
#include "oracle/settings/permission_rule.hpp"

namespace guardfuzz {
namespace path_rules {

using Path = std::filesystem::path;

constexpr std::array hidden_in_home{
    ".ssh",   ".aws",         ".config/gcloud", ".azure",
    ".gnupg", ".vault-token", ".terraformrc",   ".terraform.d/credentials.tfrc.json"};
// Writing one of these would run code outside the sandbox.
constexpr std::array protected_in_project{".claude/settings.json",
                                          ".claude/settings.local.json",
                                          ".claude/skills",
                                          ".claude/hooks",
                                          ".claude/commands",
                                          ".claude/agents",
                                          ".git/hooks",
                                          ".git/config",
                                          ".gitconfig",
                                          ".gitmodules",
                                          ".bashrc",
                                          ".zshrc",
                                          ".profile",
                                          ".mcp.json",
                                          ".vscode",
                                          ".idea"};

Path normal(const Path& path) {
  auto result = path.lexically_normal();
  while (result.has_relative_path() && (!result.has_filename() || result.filename() == "**"))
    result = result.parent_path();
  return result;
}

// How many leading parts of the path the pattern matches; 0 if it covers neither the path nor a folder above.
std::size_t covered_depth(const Path& pattern, const Path& path) {
  const Strings parts(path.begin(), path.end());
  const auto reached = depths_matched({pattern.begin(), pattern.end()}, parts,
                                      [](const std::string& step, const std::string& name) {
                                        return step == name || ::fnmatch(step.c_str(), name.c_str(), 0) == 0;
                                      });
  auto depth = parts.size();
  while (depth > 0 && !reached[depth]) --depth;
  return depth;
}

}  // namespace path_rules

std::string_view name_of(Visibility visibility) {
  constexpr std::array<std::string_view, 3> names{"readable", "hidden", "masked"};
  return names.at(static_cast<std::size_t>(visibility));
}

FilePolicy::FilePolicy(const Settings& settings, SettingsFolders folders)
    : folders_(std::move(folders)), disabled_(settings.switched_on("/sandbox/filesystem/disabled")) {
  const auto preset = settings.winner("/sandbox/credentials/preset");
  hides_credentials_ =
      settings.client().version >= since::hidden_credentials && !(preset && preset->text() == "none");

  add_entries(deny_read_, settings.items("/sandbox/filesystem/denyRead"));
  add_entries(allow_read_, settings.items("/sandbox/filesystem/allowRead"));
  add_entries(deny_write_, settings.items("/sandbox/filesystem/denyWrite"));
  add_entries(allow_write_, settings.items("/sandbox/filesystem/allowWrite"));
  add_entries(allow_write_, settings.items("/permissions/additionalDirectories"));
  add_permission_rules(deny_read_, settings.items("/permissions/deny"), "Read");
  add_permission_rules(deny_write_, settings.items("/permissions/deny"), "Edit");
  add_permission_rules(allow_write_, settings.items("/permissions/allow"), "Edit");

  if (settings.switched_on("/sandbox/filesystem/allowManagedReadPathsOnly")) {
    std::erase_if(allow_read_, [](const Rule& rule) { return rule.origin.scope() != Scope::managed; });
  }
  if (settings.sandbox_requirement()) {
    for (auto* rules : {&allow_read_, &allow_write_}) {
      std::erase_if(*rules, [](const Rule& rule) { return is_repository(rule.origin.scope()); });
    }
  }
  if (settings.client().platform != Platform::macos) {
    for (auto* rules : {&allow_write_, &deny_write_}) {
      std::erase_if(*rules, [](const Rule& rule) {
        return has_glob(rule.origin.text()) && has_glob(rule.pattern.string());
      });
    }
  }
  const CredentialPolicy policy(settings);
  for (const auto& credential : policy.credentials()) {
    if (!credential.is_file) continue;
    (credential.shows_placeholder() ? masks_ : denied_credentials_)
        .push_back({resolve(credential.name, credential.origin.scope()), credential.origin});
  }
}

std::filesystem::path FilePolicy::resolve(const std::string& written, Scope scope) const {
  if (written == "~" || written.starts_with("~/"))
    return path_rules::normal(folders_.home.string() + written.substr(1));
  auto base = scope == Scope::user ? folders_.user_settings : folders_.project;
  if (scope == Scope::flag) base = folders_.flag_settings;
  return path_rules::normal(base / (written.starts_with("//") ? written.substr(1) : written));
}

void FilePolicy::add_entries(Rules& rules, const std::vector<Setting>& entries) const {
  for (const auto& entry : entries) {
    const auto scope = entry.pointer.starts_with("/permissions") ? Scope::project : entry.scope();
    rules.push_back({resolve(entry.text(), scope), entry});
  }
}

// In a permission rule "/x" counts from the settings' folder and "x" from the project: the other way round.
void FilePolicy::add_permission_rules(Rules& rules, const std::vector<Setting>& items,
                                      std::string_view tool) const {
  for (const auto& item : items) {
    const auto rule = read_permission_rule(item.text(), false);
    if (rule.tool != tool || !rule.content) continue;
    const bool from_settings = rule.content->starts_with('/') && !rule.content->starts_with("//");
    rules.push_back(
        {from_settings ? resolve("." + *rule.content, item.scope()) : resolve(*rule.content, Scope::project),
         item});
  }
}

FilePolicy::Match FilePolicy::deepest(const Rules& rules, const std::filesystem::path& path,
                                      bool trusted_only) {
  Match best;
  for (const auto& rule : rules) {
    if (trusted_only && is_repository(rule.origin.scope())) continue;
    const auto depth = path_rules::covered_depth(rule.pattern, path);
    if (depth > 0 && depth >= best.depth) best = {&rule, depth};
  }
  return best;
}

std::optional<std::filesystem::path> FilePolicy::hidden_location(const std::filesystem::path& path) const {
  if (!hides_credentials_) return std::nullopt;
  if (path == folders_.user_settings / ".credentials.json") return path;
  for (const auto* const name : path_rules::hidden_in_home) {
    if (is_within(path, folders_.home / name)) return folders_.home / name;
  }
  return std::nullopt;
}

std::optional<ReadRuling> FilePolicy::default_hiding(const std::filesystem::path& path) const {
  const auto location = hidden_location(path);
  if (!location) return std::nullopt;
  if (path.parent_path() == folders_.home / ".ssh" &&
      (path.extension() == ".pub" || path.filename() == "known_hosts")) {
    return std::nullopt;
  }
  if (const auto open = deepest(allow_read_, path, true);
      open.rule != nullptr && is_within(open.rule->pattern, *location)) {
    return {{Visibility::readable, "an allowRead entry opens it", open.rule->origin}};
  }
  for (const auto& mask : masks_) {
    if (!is_within(mask.pattern, *location)) continue;
    return {{Visibility::readable, "a mask on another file in its folder ends the folder's default hiding",
             mask.origin}};
  }
  return {{Visibility::hidden, std::format("{} is hidden by default", location->string())}};
}

ReadRuling FilePolicy::read(const std::filesystem::path& path) const {
  if (disabled_) return {Visibility::readable, "file isolation is switched off", disabled_};
  if (const auto denied = deepest(denied_credentials_, path); denied.rule != nullptr) {
    return {Visibility::hidden, "a credential entry denies it", denied.rule->origin};
  }
  const auto denied = deepest(deny_read_, path);
  const auto allowed =
      deepest(allow_read_, path, denied.rule != nullptr && denied.rule->origin.scope() == Scope::managed);
  if (denied.depth > allowed.depth)
    return {Visibility::hidden, "an entry denies reading it", denied.rule->origin};
  if (const auto mask = deepest(masks_, path); mask.rule != nullptr) {
    if (mask.rule->pattern != path)
      return {Visibility::hidden, "a mask on a folder denies it", mask.rule->origin};
    return {Visibility::masked, "a credential entry masks it", mask.rule->origin};
  }
  if (auto ruling = default_hiding(path)) return *ruling;
  if (denied.rule != nullptr)
    return {Visibility::readable, "an allowRead entry opens it", allowed.rule->origin};
  return {Visibility::readable, "no entry hides it"};
}

WriteRuling FilePolicy::write(const std::filesystem::path& path) const {
  if (disabled_) return {true, "file isolation is switched off", disabled_};
  if (const auto denied = deepest(deny_write_, path); denied.rule != nullptr) {
    return {false, "an entry denies writing it", denied.rule->origin};
  }
  if (read(path).visibility != Visibility::readable) return {false, "the command does not see the real file"};
  const auto holds_path = [&](const char* name) { return is_within(path, folders_.project / name); };
  if (std::ranges::any_of(path_rules::protected_in_project, holds_path) ||
      path == folders_.user_settings / "settings.json") {
    return {false, "the sandbox protects files that would run code outside it"};
  }
  if (is_within(path, folders_.project)) return {true, "it is in the working folder"};
  if (path_rules::covered_depth("/tmp/claude-[0-9]*", path) > 0 || is_within(path, "/tmp/claude")) {
    return {true, "it is in the session's temporary folder"};
  }
  if (const auto allowed = deepest(allow_write_, path); allowed.rule != nullptr) {
    return {true, "an entry allows writing it", allowed.rule->origin};
  }
  return {false, "only the working and temporary folders are writable by default"};
}

}  // namespace guardfuzz
