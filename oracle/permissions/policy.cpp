#include "oracle/permissions/policy.hpp"

#include <algorithm>
#include <set>

namespace guardfuzz::permissions {
namespace {

using enum Decision;

Permission by_rule(const Rule& rule) { return {rule.list, Ground::rule, {&rule}}; }

// Auto mode drops the allow rules that would let any code past its classifier.
bool is_dropped_for_classifier(const Rule& rule) {
  return rule.allows_any_command() ||
         (rule.list == allow && (rule.tool == "Agent" || (rule.command && rule.command->matches("ssh \1"))));
}

// Tool(name:value), in a deny or ask rule.
bool parameter_matches(const Rule& rule, const Json& input) {
  static const std::set<std::string> main_fields{"command", "file_path", "notebook_path", "path", "url"};
  const auto colon = rule.content.find(':');
  if (rule.list == allow || colon == std::string::npos) return false;
  const std::string name(trim(rule.content.substr(0, colon)));
  const Json* value = find_member(input, name);
  return value != nullptr && !main_fields.contains(name) &&
         Wildcard(rule.content.substr(colon + 1))
             .matches(value->is_string() ? value->get<std::string>() : to_text(*value));
}

bool content_matches(const Rule& rule, const ToolCall& call) {
  const Json& input = call.tool_input;
  if (rule.content.empty() || parameter_matches(rule, input)) return true;
  if (call.tool_name == "Agent")
    return Json(rule.content) == input.value("subagent_type", Json("general-purpose"));
  if (call.tool_name == "Skill") return CommandPattern(rule.content).matches(string_member(input, "skill"));
  const auto endpoint =
      call.tool_name == "WebFetch" ? url_endpoint(string_member(input, "url")) : std::nullopt;
  return endpoint && fetch_rule_matches(rule.content, endpoint->host,
                                        rule.list == allow ? ListKind::allow : ListKind::deny);
}

}  // namespace

Policy::Policy(Settings settings, Session session)
    : settings_(std::move(settings)),
      session_(std::move(session)),
      mode_(session_mode(settings_, session_.mode)),
      rules_(rules_in_force(settings_, session_.folders)),
      working_folders_{session_.folders.project},
      sandboxed_(settings_.sandboxed()) {
  const auto is_off = [&](std::string_view pointer) {
    const auto value = settings_.winner(pointer);
    return value && *value->value == false;
  };
  const auto is_untrusted = [&](const Setting& item) {
    return !session_.trusted && item.scope() == Scope::project;
  };
  classifies_ = mode_ == PermissionMode::automatic ||
                (mode_ == PermissionMode::plan && !is_off("/useAutoModeDuringPlan") &&
                 session_mode(settings_, PermissionMode::automatic) == PermissionMode::automatic);
  std::erase_if(rules_, [&](const Rule& rule) {
    return (rule.list == allow && is_untrusted(rule.origin)) ||
           (classifies_ && is_dropped_for_classifier(rule));
  });
  for (const auto& item : settings_.items("/permissions/additionalDirectories")) {
    if (!is_untrusted(item))
      working_folders_.push_back(
          absolute_tool_path(item.text(), session_.folders.home, session_.folders.project));
  }
  for (auto& folder : Strings(working_folders_)) working_folders_.push_back(real(folder));
  for (const auto& item : settings_.items("/sandbox/excludedCommands")) {
    if (!is_repository(item.scope()) || !settings_.sandbox_requirement())
      exclusions_.emplace_back(item.text(), item);
  }
  allows_sandboxed_ = settings_.switched_on("/sandbox/autoAllowBashIfSandboxed") && !classifies_ &&
                      mode_ != PermissionMode::plan;
  allows_retry_ = !is_off("/sandbox/allowUnsandboxedCommands");
}

const Rule* Policy::tool_rule(Decision list, const std::string& tool) const {
  const auto found = std::ranges::find_if(rules_, [&](const Rule& rule) {
    return rule.list == list && rule.content.empty() && rule.names_tool(tool);
  });
  return found == rules_.end() ? nullptr : &*found;
}

const Rule* Policy::call_rule(Decision list, const ToolCall& call) const {
  const auto found = std::ranges::find_if(rules_, [&](const Rule& rule) {
    return rule.list == list && rule.names_tool(call.tool_name) && content_matches(rule, call);
  });
  return found == rules_.end() ? nullptr : &*found;
}

const Setting* Policy::exclusion(std::string_view command) const {
  const auto found =
      std::ranges::find_if(exclusions_, [&](const auto& entry) { return entry.first.matches(command); });
  return found == exclusions_.end() ? nullptr : &found->second;
}

Permission Policy::decide_other(const ToolCall& call) const {
  static const std::set<std::string> asking{"Artifact", "ExitPlanMode", "Monitor",   "PowerShell",
                                            "Skill",    "WebFetch",     "WebSearch", "Workflow"};
  if (const auto* rule = call_rule(allow, call)) return by_rule(*rule);
  if (!asking.contains(call.tool_name) && !mcp_tool_named(call.tool_name))
    return {allow, Ground::needs_no_leave};
  return mode_ == PermissionMode::bypass ? Permission{allow, Ground::mode}
                                         : Permission{ask, Ground::unmatched};
}

Permission Policy::decide_tool(const ToolCall& call) const {
  const auto& [tool, input] = call;
  const auto path = [&](std::string_view key) {
    return absolute_tool_path(string_member(input, key), session_.folders.home, session_.folders.project);
  };
  if ((tool == "Bash" || tool == "Monitor") && input.contains("command")) {
    if (const auto* rule = tool_rule(deny, "Bash")) return by_rule(*rule);
    return decide_command(*this, string_member(input, "command"),
                          member_is(input, "dangerouslyDisableSandbox", true));
  }
  if (tool == "Read") return decide_reading(tool, path("file_path"));
  if (tool == "Grep" || tool == "Glob") return decide_reading(tool, path("path"));
  if (tool == "Edit" || tool == "Write") return decide_writing(tool, path("file_path"));
  if (tool == "NotebookEdit") return decide_writing(tool, path("notebook_path"));
  return decide_other(call);
}

Permission Policy::decide(const ToolCall& call, std::optional<Decision> hooks) const {
  if (settings_.startup_blocker() != nullptr) return {deny, Ground::no_startup};
  const auto sent = as_sent(call, session_.folders.home, session_.folders.project);
  if (!sent.call) return {.decision = deny, .ground = Ground::refused_input, .part = sent.refusal};
  if (const auto* rule = call_rule(deny, *sent.call)) return by_rule(*rule);
  Permission permission = decide_tool(*sent.call);
  if (permission.decision == deny) return permission;
  const bool sandboxed = permission.sandboxed;
  if (hooks == deny || hooks == ask)
    return {.decision = *hooks, .ground = Ground::hook, .sandboxed = sandboxed};
  if (const auto* rule = call_rule(ask, *sent.call); rule != nullptr && permission.ground != Ground::sandbox)
    permission = by_rule(*rule);
  const bool insists = permission.ground == Ground::rule || permission.ground == Ground::dangerous_removal;
  if (permission.decision == ask && !insists) {
    if (hooks == allow && permission.ground != Ground::protected_path)
      permission = {allow, Ground::hook};
    else if (classifies_ && permission.ground != Ground::mode)
      permission.ground = Ground::classifier;
  }
  if (permission.decision == ask && mode_ == PermissionMode::dont_ask) permission.decision = deny;
  permission.sandboxed = sandboxed;
  return permission;
}

}  // namespace guardfuzz::permissions
