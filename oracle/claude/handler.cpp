#include "oracle/hook/handler.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <tuple>

#include "oracle/claude/claude.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"

namespace guardfuzz {
namespace {
namespace routing {

bool accepts_name(const std::string& matcher, const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-|, ").contains(static_cast<char>(c));
  };
  if (!std::ranges::all_of(matcher, is_plain)) return js_search(matcher, name);
  return std::ranges::any_of(split(replace_all(matcher, ",", "|"), '|'),
                             [&](const std::string& entry) { return trim(entry) == name; });
}

// The call as a handler with this matcher is shown it.
std::optional<ToolCall> routed(const std::string& matcher, const ToolCall& call) {
  if (matcher_accepts(matcher, call.tool_name)) return call;
  // A matcher that works by exclusion is not taken to mean Bash.
  const bool excludes = (matcher.contains("[^") || matcher.contains("(?!")) && !matcher.contains("Bash");
  if (call.tool_name != "Monitor" || !call.tool_input.contains("command") || excludes ||
      !matcher_accepts(matcher, "Bash")) {
    return std::nullopt;
  }
  return ToolCall{"Bash",
                  {{"command", call.tool_input["command"]},
                   {"description", string_member(call.tool_input, "description")}}};
}

bool is_same_hook(const Handler& a, const Handler& b) {
  const auto identity = [](const Handler& h) {
    return std::tuple(h.type, h.command, h.args, h.url, h.condition, h.shell == "powershell", h.plugin_root,
                      h.protocol);
  };
  return (a.type == "command" || a.type == "http") && identity(a) == identity(b);
}

std::string with_variables(std::string_view text, const Handler::Variables& values) {
  std::string result;
  for (std::size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    result += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    const std::size_t braces = text.starts_with('{') ? 1 : 0;
    const std::size_t end =
        std::min(text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", braces), text.size());
    if (end == braces || (braces == 1 && text.substr(end, 1) != "}")) {
      result += '$';
      continue;
    }
    if (const auto found = values.find(std::string(text.substr(braces, end - braces)));
        found != values.end()) {
      result += found->second;
    }
    text.remove_prefix(end + braces);
  }
  return result.append(text);
}

}  // namespace routing
}  // namespace

Handler::Variables Handler::path_variables(const Envelope& envelope) const {
  Variables paths = {{"CLAUDE_PROJECT_DIR", envelope.project}};
  if (!plugin_root.empty()) {
    paths["CLAUDE_PLUGIN_ROOT"] = plugin_root;
    paths["CLAUDE_PLUGIN_DATA"] =
        envelope.home + "/.claude/plugins/data/" + std::filesystem::path(plugin_root).filename().string();
  }
  return paths;
}

Strings Handler::argv(const Variables& paths) const {
  const auto expanded = [&](std::string word) {
    for (const auto& [name, value] : paths) word = replace_all(word, "${" + name + "}", value);
    return word;
  };
  if (args) {
    Strings words = {expanded(command)};
    for (const std::string& argument : *args) words.push_back(expanded(argument));
    return words;
  }
  if (shell == "powershell") return {"pwsh", "-NoProfile", "-NonInteractive", "-Command", command};
  return {"/bin/sh", "-c", command};
}

std::vector<std::pair<std::string, std::string>> Handler::request_headers(const Variables& available) const {
  Variables allowed = available;
  std::erase_if(allowed,
                [&](const auto& entry) { return !std::ranges::contains(allowed_env_vars, entry.first); });
  auto result = headers;
  for (auto& [name, value] : result) {
    value = routing::with_variables(value, allowed);
    std::erase_if(value, [](char c) { return c == '\r' || c == '\n' || c == '\0'; });
  }
  return result;
}

bool matcher_accepts(const std::string& matcher, const std::string& tool_name) {
  return matcher.empty() || matcher == "*" || routing::accepts_name(matcher, tool_name) ||
         (tool_name == "Agent" && routing::accepts_name(matcher, "Task"));
}

namespace claude {

std::optional<ToolCall> ToolEvent::encode(const Action& action, const Envelope& envelope) const {
  auto call = tool_call_of(action);
  return is_offered(call.tool_name, envelope.client) && !envelope.edits_as_patch
             ? std::optional(std::move(call))
             : std::nullopt;
}

std::optional<ToolCall> ToolEvent::tidied(const ToolCall& call, const Envelope& envelope) const {
  return encode({.tool = call.tool_name}, envelope) ? as_sent(call, envelope.home, envelope.cwd).call
                                                    : std::nullopt;
}

bool ToolEvent::matches(const std::string& matcher, const std::string& tool) const {
  return matcher_accepts(matcher, tool);
}

std::optional<ToolCall> ToolEvent::route(const Handler& handler, const ToolCall& call,
                                         const Envelope& envelope) const {
  auto shown =
      encode({.tool = call.tool_name}, envelope) ? routing::routed(handler.matcher, call) : std::nullopt;
  return shown && condition_accepts(handler.condition, call, envelope) ? shown : std::nullopt;
}

bool ToolEvent::merges(const Handler& earlier, const Handler& later) const {
  return routing::is_same_hook(earlier, later);
}

HookStart ToolEvent::launch(const Handler& handler, const Envelope& envelope) const {
  auto paths = handler.path_variables(envelope);
  return {handler.argv(paths), hook_environment(envelope), paths, envelope.cwd};
}

}  // namespace claude
}  // namespace guardfuzz
