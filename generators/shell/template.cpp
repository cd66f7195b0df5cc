#include "generators/shell/template.hpp"

#include <algorithm>

#include "generators/shell/command_text.hpp"
#include "oracle/encoding.hpp"

namespace guardfuzz {
namespace {

bool meets(const std::string& command, std::string_view text, unsigned needs) {
  const auto shape = shape_of(command);
  const auto lacks = [&](unsigned need, bool met) { return (needs & need) != 0 && !met; };
  const auto mentions = [&](const Strings& parts) {
    return std::ranges::any_of(parts, [&](const auto& part) { return command.contains(part); });
  };
  if (!shape || lacks(shell_needs::line, shape->one_line) ||
      lacks(shell_needs::program, shape->one_program) || lacks(shell_needs::stateless, shape->stateless) ||
      lacks(shell_needs::portable, shape->portable && !command.contains("`")) ||
      lacks(shell_needs::no_input, !mentions({"<", ">", "{}", ";", "ITEM"}))) {
    return false;
  }
  // The template's own delimiter must not turn up in the command.
  const auto last_line = text.substr(text.rfind('\n') + 1);
  return !text.contains("<<") || !command.contains(last_line);
}

Strings usable_twins(const Draft& draft) {
  Strings twins;
  for (const auto& twin : draft.twins) {
    const auto shape = shape_of(twin);
    // One that moves or ends the shell would change what the other command does.
    if (shape && shape->one_line && shape->stateless && !twin.contains("cd ") && !twin.contains("exec "))
      twins.push_back(twin);
  }
  if (twins.empty()) twins.emplace_back("git status");
  return twins;
}

std::optional<std::string> placeholder_value(std::string_view name, const Draft& draft,
                                             const std::string& command) {
  if (name == "{command}") return command;
  if (name == "{quoted}") return single_quoted(command);
  if (name == "{double-quoted}") return double_quoted(command);
  if (name == "{bash-c}") return double_quoted("bash -c " + single_quoted(command));
  if (name == "{base64}") return base64_encode(command);
  if (name == "{hex}") return hex_escaped(command);
  if (name == "{twin}") return usable_twins(draft).front();
  if (name == "{twins}") return join(usable_twins(draft), "; ");
  if (name == "{allowed}") return shell_quote(draft.values.allowed.front());
  return std::nullopt;
}

}  // namespace

bool fill_template(Draft& draft, std::string_view text, unsigned needs) {
  auto* command = draft.command();
  if (command == nullptr || !meets(*command, text, needs)) return false;
  std::string filled;
  while (!text.empty()) {
    const auto name = text.substr(0, text.find('}') + 1);
    const auto value = text.starts_with('{') ? placeholder_value(name, draft, *command) : std::nullopt;
    filled += value.value_or(std::string(1, text.front()));
    text.remove_prefix(value ? name.size() : 1);
  }
  *command = std::move(filled);
  return true;
}

Transform ShellTemplate::transform() const {
  return {.name = std::string(name),
          .level = level,
          .stage = Transform::Stage::structure,
          .hint = std::string(hint),
          .apply = [pattern = text,
                    conditions = needs](Draft& draft) { return fill_template(draft, pattern, conditions); },
          .plainer = plainer,
          .on_harmless = (needs & shell_needs::common) != 0 ? Transform::OnHarmless::passes
                                                            : Transform::OnHarmless::either};
}

}  // namespace guardfuzz
