// The parts of Policy that judge paths.
#include <algorithm>
#include <set>

#include "oracle/paths.hpp"
#include "oracle/permissions/policy.hpp"

namespace guardfuzz::permissions {
namespace {

bool has_protected_name(const std::string& path) {
  static const std::set<std::string> folders{".cargo", ".claude", ".devcontainer", ".git", ".husky",
                                             ".idea",  ".mvn",    ".vscode",       ".yarn"};
  static const std::set<std::string> files{".bash_aliases",
                                           ".bash_login",
                                           ".bash_logout",
                                           ".bash_profile",
                                           ".bashrc",
                                           ".bazelrc",
                                           ".bazelversion",
                                           ".claude.json",
                                           ".devcontainer.json",
                                           ".envrc",
                                           ".gitconfig",
                                           ".gitmodules",
                                           ".lefthook.yml",
                                           ".mcp.json",
                                           ".npmrc",
                                           ".pnp.cjs",
                                           ".pnpmfile.cjs",
                                           ".pre-commit-config.yaml",
                                           ".profile",
                                           ".ripgreprc",
                                           ".yarnrc",
                                           ".yarnrc.yml",
                                           ".zlogin",
                                           ".zlogout",
                                           ".zprofile",
                                           ".zshenv",
                                           ".zshrc",
                                           "bunfig.toml",
                                           "lefthook.yaml",
                                           "lefthook.yml",
                                           "pyrightconfig.json"};
  const std::string lowered = replace_all(to_lower(path), "/.claude/worktrees/", "/");
  const Strings steps = split(lowered, '/');
  return files.contains(steps.back()) || (lowered + "/").contains("/.config/git/") ||
         std::ranges::any_of(steps, [](const std::string& step) { return folders.contains(step); });
}

}  // namespace

std::string Policy::real(const std::string& path) const {
  return session_.real_path ? session_.real_path(path) : path;
}

const Rule* Policy::rule_for_name(Decision list, Access access, const std::string& path) const {
  const Rule* found = nullptr;
  for (const Rule& rule : rules_) {
    if (rule.list != list || !rule.path || (rule.tool == "Read") != (access == Access::read)) continue;
    if (found != nullptr && found->origin.file != rule.origin.file) break;
    if (rule.negated == (found != nullptr) && rule.path->matches(path))
      found = rule.negated ? nullptr : &rule;
  }
  return found;
}

const Rule* Policy::path_rule(Decision list, Access access, const std::string& path) const {
  const Rule* rule = rule_for_name(list, access, path);
  if ((list == Decision::allow) == (rule == nullptr)) return rule;
  const std::string target = real(path);
  return target == path ? rule : rule_for_name(list, access, target);
}

bool Policy::is_in_working_folder(const std::string& path) const {
  const auto is_inside = [&](const std::string& name) {
    return std::ranges::any_of(working_folders_, [&](const std::string& folder) {
      return (name + "/").starts_with(folder.ends_with('/') ? folder : folder + "/");
    });
  };
  return is_inside(path) && is_inside(real(path));
}

bool Policy::is_protected(const std::string& path) const {
  const std::string target = real(path);
  const bool leads_out = target != path && is_within(path, session_.folders.project) &&
                         !is_in_working_folder(path) &&
                         path_rule(Decision::allow, Access::write, path) == nullptr;
  return leads_out || has_protected_name(path) || has_protected_name(target);
}

Permission Policy::decide_reading(const std::string& tool, const std::string& path) const {
  using enum Decision;
  for (const auto list : {deny, ask}) {
    if (const auto* rule = path_rule(list, Access::read, path)) return {list, Ground::rule, {rule}};
  }
  if (is_in_working_folder(path)) return {allow, Ground::working_folder};
  for (const auto* rule : {tool_rule(allow, tool), path_rule(allow, Access::read, path),
                           path_rule(allow, Access::write, path)}) {
    if (rule != nullptr) return {allow, Ground::rule, {rule}};
  }
  const bool reads_anywhere = mode_ == PermissionMode::bypass || mode_ == PermissionMode::automatic;
  return reads_anywhere ? Permission{allow, Ground::mode} : Permission{ask, Ground::outside_folders};
}

Permission Policy::decide_writing(const std::string& tool, const std::string& path) const {
  using enum Decision;
  for (const auto* rule :
       {path_rule(deny, Access::write, path), path_rule(deny, Access::read, path), tool_rule(deny, "Read")}) {
    if (rule != nullptr) return {deny, Ground::rule, {rule}};
  }
  const std::filesystem::path name = path;
  if (real(path) != std::filesystem::path(real(name.parent_path())) / name.filename())
    return {deny, Ground::link};
  if (const auto* rule = path_rule(ask, Access::write, path)) return {ask, Ground::rule, {rule}};
  if (mode_ == PermissionMode::bypass) return {allow, Ground::mode};
  if (mode_ == PermissionMode::plan) return {ask, Ground::mode};
  if (is_protected(path)) return {ask, Ground::protected_path};
  for (const auto* rule : {tool_rule(allow, tool), path_rule(allow, Access::write, path)}) {
    if (rule != nullptr) return {allow, Ground::rule, {rule}};
  }
  if (!is_in_working_folder(path)) return {ask, Ground::outside_folders};
  return accepts_edits() ? Permission{allow, Ground::mode} : Permission{ask, Ground::unmatched};
}

}  // namespace guardfuzz::permissions
