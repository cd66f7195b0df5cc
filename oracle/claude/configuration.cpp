#include <algorithm>
#include <format>

#include "oracle/agent.hpp"
#include "oracle/hook/condition.hpp"
#include "oracle/hook/handler.hpp"
#include "oracle/hook/schema.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"

namespace guardfuzz {
namespace {
namespace hook_reading {

using enum ValueType;
using Need = SchemaField::Need;
using Kind = HookProblem::Kind;

// A fault in these could switch a guard off unseen, so the client drops the file instead.
constexpr std::string_view guard_events = "PreToolUse PermissionRequest";
constexpr std::string_view other_events =
    "PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit UserPromptExpansion "
    "SessionStart SessionEnd Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact "
    "PreModelSwitch "
    "PostModelSwitch PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation "
    "ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged "
    "DirectoryAdded MessageDisplay";

std::vector<SchemaField> handler_fields(const std::string& type) {
  std::vector<SchemaField> fields = {{"type", choice, Need::required, "command http prompt agent mcp_tool"},
                                     {"timeout", positive},
                                     {"if"},
                                     {"statusMessage"},
                                     {"once", boolean}};
  const auto add = [&](std::initializer_list<SchemaField> more) { fields.insert(fields.end(), more); };
  if (type == "command") {
    add({{"command", text, Need::required},
         {"args", texts},
         {"shell", choice, Need::optional, "bash powershell"},
         {"async", boolean},
         {"asyncRewake", boolean},
         {"rewakeMessage", filled_text},
         {"rewakeSummary", filled_text}});
  }
  if (type == "http") add({{"url", url, Need::required}, {"headers", text_map}, {"allowedEnvVars", texts}});
  if (type == "command" || type == "http") add({{"onFailure", choice, Need::optional, "continue block"}});
  if (type == "prompt" || type == "agent") add({{"prompt", text, Need::required}, {"model"}});
  if (type == "prompt") add({{"continueOnBlock", boolean}});
  if (type == "mcp_tool")
    add({{"server", text, Need::required}, {"tool", text, Need::required}, {"input", object}});
  return fields;
}

Handler handler_from(const Json& json) {
  Handler handler{.type = json["type"], .condition = string_member(json, "if")};
  handler.timeout = json.value("timeout", handler.timeout);
  handler.block_on_failure = member_is(json, "onFailure", "block");
  if (handler.type == "command") {
    handler.command = json["command"];
    if (json.contains("args")) handler.args = json["args"].get<Strings>();
    handler.shell = string_member(json, "shell");
    handler.async = json.value("async", false) || json.value("asyncRewake", false);
  } else if (handler.type == "http") {
    handler.url = json["url"];
    handler.allowed_env_vars = json.value("allowedEnvVars", Strings());
    const Json headers = json.value("headers", Json::object());
    for (const auto& [name, value] : headers.items()) handler.headers.emplace_back(name, value);
  }
  return handler;
}

bool is_group(const Json& value) {
  const Json* handlers = find_member(value, "hooks");
  return handlers != nullptr && handlers->is_structured() && !handlers->empty();
}

// The first guard event that has something under it, at any depth.
std::optional<std::string> find_guard_event(const Json& value, const std::string& pointer) {
  if (!value.is_structured()) return std::nullopt;
  for (const auto& [key, member] : value.items()) {
    if (!member.is_structured() || member.empty()) continue;
    if (is_listed(guard_events, key)) return child_pointer(pointer, key);
    if (auto found = find_guard_event(member, child_pointer(pointer, key))) return found;
  }
  return std::nullopt;
}

// Why a matcher misses the tool that it evidently means; or "".
std::string matcher_problem(const std::string& matcher) {
  if (matcher.empty() || matcher == "*") return "";
  if (!js_group_count(matcher))
    return "The matcher is not a valid regular expression, so it matches no tool.";
  const Strings& tools = built_in_tools();
  const auto accepted = [&](const std::string& tool) { return matcher_accepts(matcher, tool); };
  if (js_search(R"(^\w+\(.*\)$)", matcher) && !matcher.starts_with("mcp__") &&
      std::ranges::none_of(tools, accepted)) {
    return "A matcher sees only the tool's name; a rule such as this one belongs in the handler's `if`.";
  }
  const Strings entries = split(replace_all(replace_all(matcher, ",", "|"), " ", "|"), '|');
  for (const std::string& tool : tools) {
    const auto names_tool = [&](const std::string& entry) { return to_lower(trim(entry)) == to_lower(tool); };
    if (std::ranges::any_of(entries, names_tool) && !accepted(tool)) {
      return std::format("The matcher does not match {}: write exact tool names, separated by `|`.", tool);
    }
  }
  return "";
}

class Reader {
 public:
  void read_event(const std::string& name, const Json& groups) {
    const std::string pointer = child_pointer("/hooks", name);
    event_ = name;
    if (const auto nested = find_guard_event(groups, pointer)) {
      result.problems.push_back(
          {*nested, "These hooks are nested too deeply: the event belongs directly under `hooks`.", true});
    } else if (!is_listed(guard_events, name) && !is_listed(other_events, name)) {
      result.problems.push_back({pointer,
                                 std::format("`{}` is not a hook event, so nothing under it runs.", name),
                                 is_group(groups), Kind::unknown_event});
    } else if (groups.is_array()) {
      for (std::size_t i = 0; i < groups.size(); ++i) read_group(groups[i], std::format("{}/{}", pointer, i));
    } else if (!groups.is_null()) {
      invalid(pointer, std::format("`{}` must be a list of matcher groups", name));
    }
  }

  HookConfiguration result;

 private:
  void invalid(const std::string& pointer, const std::string& message, std::string_view choices = "") {
    result.problems.push_back({pointer, message + ".", is_listed(guard_events, event_), Kind::invalid, 1,
                               split(choices, ' ').front()});
  }

  // A key that is ignored, though its author expects an effect.
  void check_keys(const Json& json, const std::string& pointer, const std::vector<SchemaField>& known) {
    for (const auto& [key, value] : json.items()) {
      const std::string folded = replace_all(to_lower(key), "_", "");
      const bool is_remark = js_search(R"(^([_/#$]|(description|comment|name|id|note|hooks)$))", key);
      const bool is_near_miss = is_listed("if matcher matchers timeout onfailure async args env cwd", folded);
      if (std::ranges::contains(known, key, &SchemaField::name) || (is_remark && !is_near_miss)) continue;
      result.problems.push_back({child_pointer(pointer, key),
                                 std::format("`{}` is ignored here.", abbreviate(key, 80)), false,
                                 Kind::unknown_key, is_near_miss ? 1 : 2});
    }
  }

  void read_group(const Json& group, const std::string& pointer) {
    const Json* handlers = find_member(group, "hooks");
    if (handlers == nullptr || !handlers->is_array()) {
      return invalid(pointer, "A matcher group must be an object with a `hooks` list");
    }
    const std::vector<SchemaField> fields = {{"matcher"}};
    for (const auto& problem : schema_problems(group, fields))
      return invalid(pointer + "/matcher", problem.message);
    check_keys(group, pointer, fields);
    const std::string matcher = string_member(group, "matcher");
    if (const std::string problem = matcher_problem(matcher);
        !problem.empty() && is_listed(guard_events, event_)) {
      result.problems.push_back({pointer + "/matcher", problem, false, Kind::dead_matcher});
    }
    for (std::size_t i = 0; i < handlers->size(); ++i) {
      read_handler((*handlers)[i], std::format("{}/hooks/{}", pointer, i), matcher);
    }
  }

  void read_handler(const Json& json, const std::string& pointer, const std::string& matcher) {
    if (!json.is_object()) return invalid(pointer, "A handler must be an object");
    const auto fields = handler_fields(string_member(json, "type"));
    const auto problems = schema_problems(json, fields);
    for (const auto& [field, message] : problems) {
      if (!json.contains(field))
        invalid(pointer, message);
      else
        invalid(child_pointer(pointer, field), message,
                std::ranges::find(fields, field, &SchemaField::name)->choices);
    }
    if (!problems.empty()) return;
    check_keys(json, pointer, fields);
    if (!is_listed(guard_events, event_)) return;
    Handler& handler = result.handlers.emplace_back(handler_from(json));
    handler.matcher = matcher;
    handler.protocol = &claude_code().protocol_for(event_);
    handler.pointer = pointer;
    if (auto problem = condition_problem(handler.condition, pointer + "/if"))
      result.problems.push_back(*problem);
  }

  std::string event_;
};

}  // namespace hook_reading
}  // namespace

bool HookConfiguration::discards_file() const {
  return std::ranges::any_of(problems, &HookProblem::discards_file);
}

HookConfiguration read_hooks(const Json& hooks) {
  using namespace hook_reading;
  if (!hooks.is_object() || (is_group(hooks) && hooks["hooks"].is_array() && !find_guard_event(hooks, ""))) {
    const auto is_entry = [](const Json& item) { return item.is_object(); };
    const bool holds_hooks =
        hooks.is_object() || (hooks.is_array() && std::any_of(hooks.begin(), hooks.end(), is_entry));
    return {.problems = {
                {"/hooks", "`hooks` must be an object with an event's name for each key.", holds_hooks}}};
  }
  Reader reader;
  for (const auto& [event, groups] : hooks.items()) reader.read_event(event, groups);
  return std::move(reader.result);
}

Json hooks_json(const std::vector<Handler>& handlers) {
  Json hooks{{"PreToolUse", Json::array()}};
  for (const Handler& handler : handlers) {
    Json json = {{"type", handler.type}, {"timeout", handler.timeout}};
    if (handler.type == "http") {
      json["url"] = handler.url;
      for (const auto& [name, value] : handler.headers) json["headers"][name] = value;
      json["allowedEnvVars"] = handler.allowed_env_vars;
    } else {
      json["command"] = handler.command;
    }
    if (handler.args) json["args"] = *handler.args;
    if (!handler.shell.empty()) json["shell"] = handler.shell;
    if (handler.async) json["async"] = true;
    if (handler.block_on_failure) json["onFailure"] = "block";
    if (!handler.condition.empty()) json["if"] = handler.condition;
    hooks[handler.protocol->traits.event].push_back(
        {{"matcher", handler.matcher}, {"hooks", Json::array({json})}});
  }
  return hooks;
}

}  // namespace guardfuzz
