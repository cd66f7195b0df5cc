// Hooks that load and start, but not as their author thinks.

#include <algorithm>
#include <cmath>
#include <format>
#include <set>

#include "oracle/js_regex.hpp"
#include "oracle/lint/context.hpp"

namespace guardfuzz::lint {
namespace {

// Names under which people expect the call. It comes only as JSON on standard input.
constexpr std::string_view call_variable =
    R"((?:\$\{?|environ\W+(?:get\W+)?|getenv\W+|process\.env\W+))"
    R"(((?:CLAUDE_)?(?:TOOL_(?:INPUT|NAME|ARGS|OUTPUT|RESULT|RESPONSE|PARAM|USE|FILE)|HOOK_(?:INPUT|EVENT|TOOL))\w*)"
    R"(|CLAUDE_(?:FILE_?PATHS?|FILES?|COMMAND|BASH_COMMAND|INPUT|(?:USER_)?PROMPT|NOTIFICATION|TOOL)\b))";

}  // namespace

void check_matcher(Context& context, const HookPlace& hook, const std::string& matcher) {
  static const std::set<std::string> tool_events{"PreToolUse", "PermissionRequest", "PermissionDenied",
                                                 "PostToolUse", "PostToolUseFailure"};
  if (!tool_events.contains(hook.event) || !js_group_count(matcher)) return;
  const auto report = [&](std::string message, std::string advice, std::string corrected = "") {
    context.report(hook.severity(), hook.place, added("hook-dead-matcher", matcher), std::move(message),
                   std::move(advice), std::move(corrected));
  };
  if (js_search(R"(==|!=|&&|\btool_input\b|\smatches\s)", matcher)) {
    report(std::format("A matcher is a list of tool names or a regular expression, not a condition, so this "
                       "one matches {} tool.",
                       matcher_accepts(matcher, "NoSuchTool") ? "every" : "no such"),
           R"j(Name tools as in "Edit|Write", and put a rule such as "Bash(git *)" in the handler's "if".)j");
    return;
  }
  Strings entries = split(matcher, '|');
  for (auto& entry : entries) {
    const bool is_prefix =
        js_search("^mcp__([\\w-]+?(__)?)?$", entry) && mcp_tool_named(entry).value_or(McpTool()).tool.empty();
    const std::string stem = entry + (entry.ends_with("__") ? "" : "__");
    if (is_prefix && !matcher_accepts(matcher, stem + "server__tool")) entry = stem + ".*";
  }
  if (const auto corrected = join(entries, "|"); corrected != matcher)
    report("A plain name in a matcher is compared whole, so the start of an MCP tool's name matches no tool.",
           "", to_text(abbreviate(corrected, 200)));
}

void check_timeout(Context& context, const HookPlace& hook, double timeout) {
  constexpr double thousand = 1000;
  constexpr double two_hours = 7200;
  if (timeout < thousand || (timeout <= two_hours && std::fmod(timeout, thousand) != 0)) return;
  context.report(
      Severity::warning, hook.place, added("hook-timeout-units"),
      std::format("A timeout is in seconds, so a hook that hangs holds the session for {:.0f} minutes.",
                  timeout / 60),
      "", std::format("{}", timeout / thousand));
}

void check_variables(Context& context, const HookPlace& hook, const std::string& code, bool is_script) {
  // A script may try a variable first, and then standard input.
  if (is_script && js_search(R"(stdin|STDIN|\$\(cat\b|\bread |\bjq |readFileSync\(0)", code)) return;
  std::set<std::string_view> names(std::from_range, js_first_groups(call_variable, code));
  if (!is_script && context.machine.plugin_root.empty() && code.contains("CLAUDE_PLUGIN_ROOT"))
    names.insert("CLAUDE_PLUGIN_ROOT");
  for (const auto name : names) {
    if (context.settings.winner(std::format("/env/{}", name)) ||
        js_search(std::format(R"((^|[^$\w{{]){0}\s*=(?!=)|\bread\b[^;|\n]* {0}\b|\{{{0}:?[-=][^}}])", name),
                  code))
      continue;
    context.report(hook.severity(), hook.place, added("hook-unset-variable", std::string(name)),
                   std::format("This hook{} reads {}, which Claude Code never sets for it.",
                               is_script ? "'s script" : "", name),
                   "The call comes as JSON on standard input, as for `jq -r .tool_input.file_path`; the "
                   "project's folder is in CLAUDE_PROJECT_DIR.");
  }
}

}  // namespace guardfuzz::lint
