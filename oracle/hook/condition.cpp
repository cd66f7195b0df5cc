#include "oracle/hook/condition.hpp"

#include <algorithm>
#include <optional>

#include "oracle/hook/handler.hpp"
#include "oracle/hook/schema.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "oracle/permissions/patterns.hpp"
#include "oracle/permissions/reading.hpp"

namespace guardfuzz {
namespace {
namespace if_rule {

constexpr std::string_view file_tools = "Read Write Edit NotebookEdit";

struct Rule {
  std::string tool;
  std::string pattern;  // empty for the whole tool
};

Rule parse_rule(const std::string& text) {
  const std::size_t open = text.find('(');
  Rule rule{text};
  if (open != std::string::npos && text.ends_with(')')) {
    rule = {text.substr(0, open), text.substr(open + 1, text.size() - open - 2)};
  }
  rule.pattern = rule.pattern == "*" ? "" : unescaped_content(rule.pattern);
  if (rule.tool == "Task") rule.tool = "Agent";
  return rule;
}

bool shell_matches(const std::string& text, const std::string& command) {
  const CommandReading reading = read_command(command, "/home");
  if (reading.depth == CommandReading::Depth::nothing) return true;
  if (reading.depth == CommandReading::Depth::names && !js_search(R"(^(\S*:|[^\s*]+ ?)\*$)", text))
    return true;
  const CommandPattern pattern(text);
  const CommandPattern after_xargs("xargs " + text);
  return std::ranges::any_of(reading.commands, [&](const CommandReading::Command& each) {
    if (each.words.empty()) return false;
    const std::string line = join(each.words, " ");
    if (pattern.matches(line) || after_xargs.matches(line)) return true;
    if (!each.assignments.empty() && pattern.matches(join(each.assignments, " ") + " " + line)) return true;
    for (Strings inner = wrapped_command(each.words); !inner.empty(); inner = wrapped_command(inner)) {
      const std::string wrapped = join(inner, " ");
      if (text.contains("*") ? pattern.matches(wrapped) : text == wrapped) return true;
    }
    return false;
  });
}

bool path_matches(const std::string& pattern, const std::string& path, const Envelope& envelope) {
  return pattern == path || (pattern.starts_with('*') && Wildcard(pattern).matches(path)) ||
         PathPattern(pattern, {envelope.home, envelope.project, envelope.cwd}).matches(path);
}

}  // namespace if_rule
}  // namespace

bool condition_accepts(const std::string& condition, const ToolCall& call, const Envelope& envelope) {
  if (condition.empty()) return true;
  const auto [tool, pattern] = if_rule::parse_rule(condition);
  const Json& input = call.tool_input;
  if (tool != call.tool_name &&
      !(tool == "Bash" && call.tool_name == "Monitor" && input.contains("command"))) {
    return false;
  }
  if (pattern.empty()) return true;
  if (tool == "Bash" || tool == "Monitor")
    return if_rule::shell_matches(pattern, string_member(input, "command"));
  if (tool == "Grep" || tool == "Glob") return Wildcard(pattern).matches(string_member(input, "pattern"));
  if (!is_listed(if_rule::file_tools, tool)) return false;
  const std::string path =
      absolute_tool_path(string_member(input, tool == "NotebookEdit" ? "notebook_path" : "file_path"),
                         envelope.home, envelope.cwd);
  const auto link = envelope.links.find(path);
  return if_rule::path_matches(pattern, path, envelope) ||
         (link != envelope.links.end() && if_rule::path_matches(pattern, link->second, envelope));
}

std::optional<HookProblem> condition_problem(const std::string& condition, const std::string& pointer) {
  if (condition.empty()) return std::nullopt;
  const auto [tool, pattern] = if_rule::parse_rule(condition);
  HookProblem problem{.pointer = pointer, .kind = HookProblem::Kind::dead_condition};
  if (!js_search(R"(^([A-Z]\w*|mcp__[\w-]+__[\w-]+)$)", tool) ||
      js_search(R"(\)\s*[|,]+\s*[A-Z]\w*\()", pattern)) {
    problem.subject = "Bash(git *)";
    problem.message =
        "`if` takes one rule with one exact tool name, such as \"Bash(git *)\", so this one does not match.";
  } else if (!pattern.empty() && !is_listed("Bash Monitor Grep Glob PowerShell Skill", tool) &&
             !is_listed(if_rule::file_tools, tool)) {
    problem.message =
        "`if` matches no pattern for " + tool + ", so the hook never runs; give the tool's name alone.";
  } else {
    return std::nullopt;
  }
  return problem;
}

}  // namespace guardfuzz
