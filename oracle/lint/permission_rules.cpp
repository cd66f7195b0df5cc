// Permission rules that the client skips, or keeps and never matches. A rule's content may hold a secret, so
// only a host or a path is ever shown.

#include <algorithm>
#include <format>

#include "oracle/lint/context.hpp"
#include "oracle/settings/entry_diagnosis.hpp"
#include "oracle/settings/permission_rule.hpp"

namespace guardfuzz::lint {
namespace {

const Strings& known_tools() {
  static const auto tools = split(
      "Agent Artifact AskUserQuestion Bash BashOutput Cd CronCreate CronDelete CronList Edit EnterPlanMode "
      "EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillShell LSP Monitor NotebookEdit PowerShell Read "
      "SendMessage Skill Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite "
      "ToolSearch "
      "WebFetch WebSearch Workflow Write",
      ' ');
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

void check_tool_name(Context& context, const Setting& item, const std::string& tool, bool allows) {
  const auto& tools = known_tools();
  if (tool.find_first_of("_*") != std::string::npos || std::ranges::contains(tools, tool)) return;
  const auto meant =
      std::ranges::find_if(tools, [&](const std::string& known) { return is_misspelling(tool, known); });
  if (meant != tools.end()) {
    context.report(Severity::warning, item, {"rule-matches-nothing", {tool}},
                   std::format("No tool is named {}, so this rule matches nothing.", to_text(tool)),
                   std::format("The tool is {}.", *meant));
  } else if (!allows) {
    context.report(Severity::note, item, "unknown-tool",
                   "This rule names no tool that guardfuzz knows, so it may match nothing.",
                   "Check the name. A shell command is written Bash(COMMAND).");
  }
}

void check_kept_rule(Context& context, const Setting& item, const PermissionRule& rule,
                     const std::string& list) {
  const auto content = rule.content.value_or("*");
  const bool edits = rule.tool == "Write" || rule.tool == "MultiEdit" || rule.tool == "NotebookEdit";
  const auto words = split(content, ' ');
  if (content != "*" && (edits || rule.tool == "Glob")) {
    const std::string_view tool = edits ? "Edit" : "Read";
    context.report(Severity::warning, item, "rule-matches-nothing",
                   std::format("A path in a {} rule is never checked; only {} rules are.", rule.tool, tool),
                   "", to_text(std::format("{}({})", tool, abbreviate(content, 200))));
  } else if (rule.tool == "Bash" && list != "allow" && content.starts_with("command:") &&
             content != "command:*") {
    context.report(Severity::warning, item, "rule-matches-nothing", "Bash(command:...) matches no command.",
                   "Remove \"command:\".");
  } else if (rule.tool == "Bash" && list == "allow" && words.size() > 2 && words[1] == "*" &&
             words[2].find_first_of("-*") != 0) {
    context.report(Severity::warning, item, "rule-too-wide",
                   "A * before the rest of a command also matches any options put there, and approves them.",
                   "Put the * after the subcommand.");
  } else if (const auto domain = rule.domain(); domain && list == "ask") {
    const DomainEntry entry{item, ListKind::deny, *domain, true, read_entry(*domain, ListKind::deny)};
    if (const auto problem = diagnose_entry(entry, {});
        problem && !(*domain).contains("*") && !domain->ends_with('.')) {
      context.report(Severity::warning, item, {problem->rule.c_str(), problem->subject},
                     std::format("{} is not a plain host, so this rule may never ask.", shown_entry(*domain)),
                     problem->advice, problem->corrected);
    }
  } else {
    check_tool_name(context, item, rule.tool, list == "allow");
  }
}

}  // namespace

void check_permission_rules(Context& context, const Setting& file) {
  for (const std::string list : {"allow", "ask", "deny"}) {
    for (const auto& item : as_written(file).items("/permissions/" + list)) {
      if (!item.value->is_string()) continue;
      const auto rule = read_permission_rule(item.text(), list == "allow");
      if (rule.fault.empty()) {
        check_kept_rule(context, item, rule, list);
        continue;
      }
      const auto corrected = corrected_fetch_rule(item.text());
      context.report(
          list == "deny" ? Severity::error : Severity::warning, item, "rule-skipped",
          std::format("Claude Code skips this {} rule: {}.", list, rule.fault),
          corrected.empty() ? "Write it as in Bash(ls *), Read(./.env) or WebFetch(domain:example.com)." : "",
          corrected);
    }
  }
}

}  // namespace guardfuzz::lint
