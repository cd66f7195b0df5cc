#include "oracle/permissions/rules.hpp"

#include <fnmatch.h>

#include <format>

#include "oracle/permissions/programs.hpp"
#include "oracle/settings/permission_rule.hpp"

namespace guardfuzz::permissions {
namespace {

PathPattern rule_path(const Rule& rule, const SettingsFolders& folders) {
  std::string pattern = rule.content.substr(rule.negated ? 1 : 0);
  // A deny or ask rule for all that is in a folder stands for the folder, so secrets/** counts at any depth.
  if (rule.list != Decision::allow && pattern.ends_with("/**") &&
      pattern.find_first_not_of("./~*") != std::string::npos)
    pattern.resize(pattern.size() - 3);
  const Scope scope = rule.origin.scope();
  const auto& own_folder = scope == Scope::flag ? folders.flag_settings : folders.project;
  return {pattern,
          {folders.home, scope == Scope::user ? folders.user_settings : own_folder, folders.project}};
}

}  // namespace

bool Rule::names_tool(const std::string& name) const {
  if (tool.contains('*')) return ::fnmatch(tool.c_str(), name.c_str(), 0) == 0;
  const bool names_server = tool.starts_with("mcp__") && tool.find("__", 5) == std::string::npos;
  return tool == name || (names_server && name.starts_with(tool + "__"));
}

bool Rule::allows_any_command() const {
  return list == Decision::allow && tool == "Bash" && (!command || admits_any_command(*command));
}

std::optional<Rule> compile_rule(const Setting& item, Decision list, const SettingsFolders& folders) {
  if (!item.value->is_string()) return std::nullopt;
  const auto written = read_permission_rule(item.text(), list == Decision::allow);
  if (!written.fault.empty()) return std::nullopt;
  Rule rule{item, list, written.tool == "Task" ? "Agent" : written.tool,
            unescaped_content(written.content.value_or(""))};
  const bool takes_paths = rule.tool == "Read" || rule.tool == "Edit";
  if (rule.content == "*" && (!takes_paths || list != Decision::allow)) rule.content.clear();
  if (rule.content.empty()) return rule;
  if (rule.tool == "Bash") rule.command.emplace(rule.content);
  if (takes_paths) {
    rule.negated = rule.content.starts_with('!');
    rule.path = rule_path(rule, folders);
  }
  return rule;
}

std::vector<Rule> rules_in_force(const Settings& settings, const SettingsFolders& folders) {
  const bool managed_only = settings.switched_on("/allowManagedPermissionRulesOnly").has_value();
  std::vector<Rule> rules;
  for (const auto list : {Decision::deny, Decision::ask, Decision::allow}) {
    for (const auto& item : settings.items(std::format("/permissions/{}", name_of(list)))) {
      if (managed_only && item.scope() != Scope::managed) continue;
      if (auto rule = compile_rule(item, list, folders)) rules.push_back(std::move(*rule));
    }
  }
  return rules;
}

}  // namespace guardfuzz::permissions
