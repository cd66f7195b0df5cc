#include "oracle/hook/tool_shape.hpp"

#include <algorithm>
#include <format>

#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {

std::string marked_lines(char mark, std::string_view text) {
  if (text.empty()) return "";
  if (text.ends_with('\n')) text.remove_suffix(1);
  return format_each(split(text, '\n'), mark + std::string("{}\n"));
}

}  // namespace

ToolCall ToolShape::encode(const Action& action) const {
  Json input = Json::object();
  for (const auto& [key, part, required] : fields) {
    if (required || !(action.*part).empty()) input[key] = action.*part;
  }
  for (const auto& [ours, theirs, fallback] : details) {
    if (const Json* value = find_member(action.details, ours)) {
      input[theirs] = *value;
    } else if (!fallback.empty()) {
      input[theirs] = fallback;
    }
  }
  return {std::string(name), std::move(input)};
}

std::expected<Action, std::string> ToolShape::decode(Action action, const Json& input) const {
  for (const auto& [key, part, required] : fields) {
    const Json* value = find_member(input, key);
    if (required && (value == nullptr || !value->is_string()))
      return std::unexpected(std::format("`{}` must be a string", key));
    action.*part = string_member(input, key);
  }
  return action;
}

const ToolShape* shape_for(const std::vector<ToolShape>& shapes, const Action& action) {
  const auto found = std::ranges::find(shapes, action.kind, &ToolShape::kind);
  return found == shapes.end() ? nullptr : &*found;
}

std::string patch_of(const Action& action) {
  const auto head = action.kind == Action::Kind::write ? std::format("Add File: {}\n", action.path)
                                                       : std::format("Update File: {}\n@@\n{}", action.path,
                                                                     marked_lines('-', action.old_text));
  return std::format("*** Begin Patch\n*** {}{}*** End Patch\n", head, marked_lines('+', action.text));
}

std::expected<Action, std::string> patched(Action action, const Json& patch) {
  const auto text = patch.is_string() ? patch.get<std::string>() : "";
  if (trim(text) == trim(patch_of(action))) return action;
  const auto paths = js_first_groups(R"(\n\*\*\* (?:Add|Update|Delete) File: ([^\n]+))", text);
  if (paths.empty()) return std::unexpected("it is no patch");
  if (!std::ranges::contains(paths, action.path)) action.path = paths[0];
  if (!text.contains(marked_lines('+', action.text))) action.text = text;
  return action;
}

Reply with_rewrite(Reply reply, const std::expected<Action, std::string>& rewritten) {
  if (!rewritten) return {Outcome::deny, "the rewritten input does not fit the tool: " + rewritten.error()};
  reply.updated_input = tool_call_of(*rewritten).tool_input;
  return reply;
}

bool is_plain_session(const Envelope& envelope) {
  return envelope.agent_type.empty() && envelope.permission_mode == Envelope().permission_mode;
}

Strings argv_under(Strings shell, const Handler& handler) {
  if (handler.args) shell.clear();
  shell.push_back(handler.command);
  if (handler.args) shell.append_range(*handler.args);
  return shell;
}

}  // namespace guardfuzz
