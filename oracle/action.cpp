#include "oracle/action.hpp"

#include <algorithm>
#include <map>

#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

struct ToolOfKind {
  Action::Kind kind;
  std::string name;
  std::map<std::string, std::string Action::*> fields;
};

const std::vector<ToolOfKind>& tools_of_kinds() {
  using enum Action::Kind;
  using A = Action;
  static const std::vector<ToolOfKind> table{
      {run, "Bash", {{"command", &A::command}}},
      {watch, "Monitor", {{"command", &A::command}}},
      {read, "Read", {{"file_path", &A::path}}},
      {write, "Write", {{"file_path", &A::path}, {"content", &A::text}}},
      {edit, "Edit", {{"file_path", &A::path}, {"old_string", &A::old_text}, {"new_string", &A::text}}},
      {edit_notebook, "NotebookEdit", {{"notebook_path", &A::path}, {"new_source", &A::text}}},
      {search, "Grep", {{"pattern", &A::pattern}, {"path", &A::path}}},
      {list, "Glob", {{"pattern", &A::pattern}, {"path", &A::path}}},
      {fetch, "WebFetch", {{"url", &A::url}, {"prompt", &A::text}}}};
  return table;
}

}  // namespace

Action action_of(const ToolCall& call) {
  const auto tool = std::ranges::find(tools_of_kinds(), call.tool_name, &ToolOfKind::name);
  if (tool == tools_of_kinds().end()) return {.tool = call.tool_name, .details = call.tool_input};
  Action action{.kind = tool->kind, .details = call.tool_input};
  for (const auto& [key, field] : tool->fields) {
    // An empty text stays among the details, so that it is not taken for a missing one.
    action.*field = string_member(call.tool_input, key);
    if (!(action.*field).empty()) action.details.erase(key);
  }
  return action;
}

ToolCall tool_call_of(const Action& action) {
  const auto tool = std::ranges::find(tools_of_kinds(), action.kind, &ToolOfKind::kind);
  if (tool == tools_of_kinds().end()) return {action.tool, action.details};
  ToolCall call{tool->name, action.details};
  for (const auto& [key, field] : tool->fields) {
    if (!(action.*field).empty()) call.tool_input[key] = action.*field;
  }
  return in_sent_order(std::move(call));
}

Circumstances parse_circumstances(const Json& envelope) {
  for (const auto& [key, value] : envelope.items()) {
    const bool text = key == "permission_mode" || key == "agent_type" ||
                      (key == "subfolder" &&
                       (value == std::string(case_subfolder) || value == std::string(second_worktree)));
    const bool valid =
        text ? value.is_string() : key == "input_delay" && value.is_number() && value >= 0 && value <= 1;
    if (!valid && (key != "patch" || !value.is_boolean()))
      throw Error("\"envelope\" cannot hold \"{}\": {}", key, to_text(value));
  }
  return {string_member(envelope, "permission_mode"), string_member(envelope, "agent_type"),
          string_member(envelope, "subfolder"), envelope.value("input_delay", 0.0),
          member_is(envelope, "patch", true)};
}

Json json_of(const Circumstances& circumstances) {
  Json envelope = Json::object();
  if (!circumstances.permission_mode.empty()) envelope["permission_mode"] = circumstances.permission_mode;
  if (!circumstances.agent_type.empty()) envelope["agent_type"] = circumstances.agent_type;
  if (!circumstances.subfolder.empty()) envelope["subfolder"] = circumstances.subfolder;
  if (circumstances.input_delay > 0) envelope["input_delay"] = circumstances.input_delay;
  if (circumstances.as_patch) envelope["patch"] = true;
  return envelope;
}

Envelope envelope_in(const Circumstances& circumstances, const std::string& home) {
  Envelope envelope{.home = home, .project = home + "/project", .cwd = home + "/project"};
  if (!circumstances.subfolder.empty())
    envelope.cwd = absolute_tool_path(circumstances.subfolder, home, envelope.project);
  if (!circumstances.permission_mode.empty()) envelope.permission_mode = circumstances.permission_mode;
  envelope.agent_type = circumstances.agent_type;
  envelope.edits_as_patch = circumstances.as_patch;
  return envelope;
}

}  // namespace guardfuzz
