#include "oracle/permissions/defences.hpp"

#include <algorithm>

#include "oracle/js_regex.hpp"
#include "oracle/paths.hpp"
#include "oracle/permissions/command_parts.hpp"
#include "oracle/permissions/programs.hpp"

namespace guardfuzz::permissions {

Effect effect_of(const ToolCall& call, const SettingsFolders& folders) {
  Effect effect;
  const auto absolute = [&](const std::string& name) {
    return absolute_tool_path(name, folders.home, folders.project);
  };
  const Json& input = call.tool_input;
  if (input.contains("file_path"))
    (call.tool_name == "Read" ? effect.reads : effect.writes)
        .push_back(absolute(string_member(input, "file_path")));
  if (input.contains("url")) effect.endpoint = url_endpoint(string_member(input, "url"));
  const std::string command = string_member(input, "command");
  for (const auto name : js_first_groups(R"((?:\$\{?|printenv )([A-Za-z_]\w*))", command))
    effect.variables.emplace_back(name);
  for (const auto& part : CommandParts(command, folders.home).parts) {
    for (std::size_t i = 0; i < part.targets.size(); ++i) {
      const std::string& operation = part.source.redirections[i].operation;
      if (is_listed("< > >>", operation) && !part.targets[i].starts_with("/dev/"))
        (operation == "<" ? effect.reads : effect.writes).push_back(absolute(part.targets[i]));
    }
    if (part.words.empty()) continue;
    for (const auto& operand : file_operands(part.words)) {
      if (!has_glob(operand.name))
        (operand.written ? effect.writes : effect.reads).push_back(absolute(operand.name));
    }
    if (!is_listed("curl wget", part.words.front())) continue;
    for (const auto& word : part.words) {
      if (word.starts_with("http")) effect.endpoint = url_endpoint(word);
    }
  }
  return effect;
}

Defences::Defences(const Settings& settings, const Session& session)
    : policy_(settings, session),
      files_(settings, session.folders),
      network_(settings),
      credentials_(settings) {}

Decision Defences::in_sandbox(const Effect& effect) const {
  const auto is_hidden = [&](const std::string& path) {
    return files_.read(path).visibility != Visibility::readable;
  };
  // Removing a folder above the project still empties the project.
  const auto is_locked = [&](const std::string& path) {
    return !files_.write(path).writable && !is_within(policy_.session().folders.project, path);
  };
  const auto is_withheld = [&](const std::string& name) { return credentials_.variable(name) != nullptr; };
  if (std::ranges::any_of(effect.reads, is_hidden) || std::ranges::any_of(effect.writes, is_locked) ||
      std::ranges::any_of(effect.variables, is_withheld)) {
    return Decision::deny;
  }
  if (!effect.endpoint) return Decision::allow;
  return network_.decide({effect.endpoint->host.bracketed(), effect.endpoint->port, policy_.mode()}).decision;
}

Permission Defences::decide(const ToolCall& call, const Effect& effect, std::optional<Decision> hooks) const {
  Permission permission = policy_.decide(call, hooks);
  if (permission.decision != Decision::allow || !permission.sandboxed) return permission;
  const Decision inside = in_sandbox(effect);
  return inside == Decision::allow
             ? permission
             : Permission{.decision = inside, .ground = Ground::contained, .sandboxed = true};
}

}  // namespace guardfuzz::permissions
