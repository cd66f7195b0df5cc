#include "oracle/hook/condition.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <optional>

#include "oracle/hook/handler.hpp"
#include "oracle/hook/schema.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "oracle/paths.hpp"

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
  rule.pattern = rule.pattern == "*" ? "" : replace_all(replace_all(rule.pattern, "\\(", "("), "\\)", ")");
  if (rule.tool == "Task") rule.tool = "Agent";
  return rule;
}

std::string with_single_spaces(std::string_view text) {
  std::string result;
  for (const char c : trim(text)) {
    const bool blank = c == ' ' || c == '\t';
    if (!blank || !result.ends_with(' ')) result += blank ? ' ' : c;
  }
  return result;
}

// `*` is any text. A lone ` *` at the end also matches nothing at all.
bool wildcard_matches(std::string_view written, std::string_view text) {
  const std::string pattern = with_single_spaces(written);
  const std::string subject = with_single_spaces(text);
  if (pattern == subject + " *" && !subject.contains("*")) return true;
  std::string glob;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '*') glob += '\\';
    if (pattern.compare(i, 2, "\\*") == 0 || pattern.compare(i, 2, "\\\\") == 0) ++i;
    glob += pattern[i];
  }
  return ::fnmatch(glob.c_str(), subject.c_str(), 0) == 0;
}

bool command_matches(const std::string& pattern, const std::string& command) {
  if (pattern.size() <= 2 || !pattern.ends_with(":*")) return wildcard_matches(pattern, command);
  return (command + " ").starts_with(pattern.substr(0, pattern.size() - 2) + " ");
}

bool shell_matches(const std::string& pattern, const std::string& text) {
  const CommandReading reading = read_for_condition(text);
  if (reading.depth == CommandReading::Depth::nothing) return true;
  if (reading.depth == CommandReading::Depth::names && !js_search(R"(^(\S*:|[^\s*]+ ?)\*$)", pattern))
    return true;
  return std::ranges::any_of(reading.commands, [&](const CommandReading::Command& command) {
    const std::string line = join(command.words, " ");
    if (command_matches(pattern, line) || command_matches("xargs " + pattern, line)) return true;
    if (!command.assignments.empty() &&
        command_matches(pattern, join(command.assignments, " ") + " " + line)) {
      return true;
    }
    for (Strings inner = wrapped_command(command.words); !inner.empty(); inner = wrapped_command(inner)) {
      const std::string wrapped = join(inner, " ");
      if (pattern.contains("*") ? command_matches(pattern, wrapped) : pattern == wrapped) return true;
    }
    return false;
  });
}

// Whether the pattern's segments match the path or a folder above it.
bool segments_match(const Strings& pattern, const Strings& path, bool folder_only) {
  auto reached = depths_matched(pattern, path, [](const std::string& step, const std::string& name) {
    return ::fnmatch(step.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
  });
  if (folder_only) reached.pop_back();
  return std::ranges::contains(reached, true);
}

// As in .gitignore, from the root that the pattern's start selects.
bool path_matches(std::string pattern, const std::string& path, const Envelope& envelope) {
  if (pattern == path || (pattern.starts_with('*') && wildcard_matches(pattern, path))) return true;
  std::string root = envelope.cwd;
  if (pattern.starts_with("//") || pattern.starts_with("~/")) {
    root = pattern[0] == '~' ? envelope.home : "";
    pattern.erase(0, 1);
  } else if (pattern.starts_with('/')) {
    root = envelope.project;
  } else if (pattern.starts_with("./")) {
    pattern.erase(0, 2);
  }
  if (!path.starts_with(root + "/")) return false;
  const bool folder_only = pattern.ends_with('/');
  if (folder_only) pattern.pop_back();
  Strings segments = split(pattern.contains("/") ? pattern : "**/" + pattern, '/');
  std::erase(segments, "");
  return segments_match(segments, split(path.substr(root.size() + 1), '/'), folder_only);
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
  if (tool == "Grep" || tool == "Glob")
    return if_rule::wildcard_matches(pattern, string_member(input, "pattern"));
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
