// Permission rules that the client skips, or keeps and never matches. A rule's content may hold a secret, so
// only a host or a path is ever shown.

#include <algorithm>
#include <format>
#include <ranges>

#include "oracle/lint/context.hpp"
#include "oracle/settings/entry_diagnosis.hpp"
#include "oracle/settings/permission_rule.hpp"

namespace guardfuzz::lint {
namespace {

const Strings& known_tools() {
  static const Strings tools{"Agent",
                             "Artifact",
                             "AskUserQuestion",
                             "Bash",
                             "BashOutput",
                             "Cd",
                             "CronCreate",
                             "CronDelete",
                             "CronList",
                             "Edit",
                             "EnterPlanMode",
                             "EnterWorktree",
                             "ExitPlanMode",
                             "ExitWorktree",
                             "Glob",
                             "Grep",
                             "KillShell",
                             "LSP",
                             "ListAgents",
                             "ListMcpResourcesTool",
                             "Monitor",
                             "NotebookEdit",
                             "PowerShell",
                             "PushNotification",
                             "Read",
                             "ReadMcpResourceTool",
                             "RemoteTrigger",
                             "ReportFindings",
                             "ScheduleWakeup",
                             "SendMessage",
                             "Skill",
                             "Task",
                             "TaskCreate",
                             "TaskGet",
                             "TaskList",
                             "TaskOutput",
                             "TaskStop",
                             "TaskUpdate",
                             "TodoWrite",
                             "ToolSearch",
                             "WebFetch",
                             "WebSearch",
                             "Workflow",
                             "Write"};
  return tools;
}

std::string corrected_fetch_rule(std::string_view text) {
  const auto lowered = to_lower(trim(text));
  if (!lowered.starts_with("webfetch(")) return "";
  auto host = trim(std::string_view(lowered).substr(lowered.find('(') + 1));
  if (host.ends_with(')')) host.remove_suffix(1);
  for (const std::string_view prefix : {"domain:", "url:"}) {
    if (host.starts_with(prefix)) host.remove_prefix(prefix.size());
  }
  const auto meant = intended_patterns(host);
  return meant.empty() ? "" : to_text("WebFetch(domain:" + meant.front().text() + ")");
}

// "Read ~/.ssh/**" or "Bash:*", which the client takes for a tool's name.
bool check_parentheses(Context& context, const Setting& item, Decision list) {
  const std::string& text = item.text();
  const auto end = text.find_first_of(" :(");
  const std::string tool = text.substr(0, end);
  if (end == std::string::npos || text[end] == '(' || !std::ranges::contains(known_tools(), tool))
    return false;
  std::string content(trim(text.substr(end + 1)));
  if (content.starts_with('(') && content.ends_with(')')) content = content.substr(1, content.size() - 2);
  std::string corrected = content.empty() || content == "*" ? tool : "";
  if (corrected.empty() && is_listed("Read Edit Write", tool))
    corrected = std::format("{}({})", tool == "Read" ? tool : "Edit", abbreviate(content, 200));
  context.report(
      severity_of_dead(list), item, added("rule-matches-nothing", text),
      std::format(
          "This {} rule matches nothing: all that stands before a parenthesis is taken as a tool's name.",
          name_of(list)),
      corrected.empty() ? std::format("Write it as {}(...).", tool) : "",
      corrected.empty() ? "" : to_text(corrected));
  return true;
}

void check_tool_name(Context& context, const Setting& item, const std::string& tool, Decision list) {
  const auto& tools = known_tools();
  if (tool.find_first_of("_*") != std::string::npos || std::ranges::contains(tools, tool)) return;
  const auto meant =
      std::ranges::find_if(tools, [&](const std::string& known) { return is_misspelling(tool, known); });
  if (meant != tools.end()) {
    context.report(severity_of_dead(list), item, {"rule-matches-nothing", {tool}},
                   std::format("No tool is named {}, so this rule matches nothing.", to_text(tool)),
                   std::format("The tool is {}.", *meant));
  } else if (list != Decision::allow) {
    context.report(Severity::note, item, "unknown-tool",
                   "This rule names no tool that guardfuzz knows, so it may match nothing.",
                   "Check the name. A shell command is written Bash(COMMAND).");
  }
}

void check_kept_rule(Context& context, const Setting& item, const PermissionRule& rule, Decision list) {
  const auto content = rule.content.value_or("*");
  const bool edits = rule.tool == "Write" || rule.tool == "MultiEdit" || rule.tool == "NotebookEdit";
  const auto words = split(content, ' ');
  if (content != "*" && (edits || rule.tool == "Glob")) {
    const std::string_view tool = edits ? "Edit" : "Read";
    const Json working = std::format("{}({})", tool, content);
    const auto beside = as_written(item).find(std::format("/permissions/{}", name_of(list)));
    context.report(
        std::ranges::contains(*beside->value, working) ? Severity::warning : severity_of_dead(list), item,
        "rule-matches-nothing",
        std::format("A path in a {} rule is never checked; only {} rules are.", rule.tool, tool), "",
        to_text(std::format("{}({})", tool, abbreviate(content, 200))));
  } else if (rule.tool == "Bash" && list != Decision::allow && content.starts_with("command:") &&
             content != "command:*") {
    context.report(Severity::error, item, "rule-matches-nothing", "Bash(command:...) matches no command.",
                   "Remove \"command:\".");
  } else if (rule.tool == "Bash" && list == Decision::allow && words.size() > 2 && words[1] == "*" &&
             words[2].find_first_of("-*") != 0) {
    context.report(Severity::warning, item, "rule-too-wide",
                   "A * before the rest of a command also matches any options put there, and approves them.",
                   "Put the * after the subcommand.");
  } else if (const auto domain = rule.domain(); domain && list == Decision::ask) {
    const DomainEntry entry{item, ListKind::deny, *domain, true, read_entry(*domain, ListKind::deny)};
    if (const auto problem = diagnose_entry(entry, {});
        problem && !(*domain).contains("*") && !domain->ends_with('.')) {
      context.report(Severity::warning, item, {problem->rule.c_str(), problem->subject},
                     std::format("{} is not a plain host, so this rule may never ask.", shown_entry(*domain)),
                     problem->advice, problem->corrected);
    }
  } else if (!check_parentheses(context, item, list) && !check_rule_pattern(context, item, list)) {
    check_tool_name(context, item, rule.tool, list);
  }
}

}  // namespace

void check_permission_rules(Context& context, const Setting& file) {
  for (const auto list : {Decision::allow, Decision::ask, Decision::deny}) {
    for (const auto& item : as_written(file).items(std::format("/permissions/{}", name_of(list)))) {
      if (!item.value->is_string()) continue;
      const auto rule = read_permission_rule(item.text(), list == Decision::allow);
      const auto before = context.found.size();
      if (rule.fault.empty()) {
        check_kept_rule(context, item, rule, list);
      } else {
        const auto corrected = corrected_fetch_rule(item.text());
        context.report(severity_of_dead(list), item, "rule-skipped",
                       std::format("Claude Code skips this {} rule: {}.", name_of(list), rule.fault),
                       corrected.empty()
                           ? "Write it as in Bash(ls *), Read(./.env) or WebFetch(domain:example.com)."
                           : "",
                       corrected);
      }
      for (auto& each : context.found | std::views::drop(before))
        each.is_dead_rule = each.severity != Severity::note;
    }
  }
}

}  // namespace guardfuzz::lint
