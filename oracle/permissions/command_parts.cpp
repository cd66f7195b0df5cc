#include "oracle/permissions/command_parts.hpp"

#include <algorithm>
#include <ranges>

#include "oracle/js_regex.hpp"
#include "oracle/paths.hpp"
#include "oracle/permissions/programs.hpp"
#include "oracle/shell/syntax.hpp"

namespace guardfuzz::permissions {
namespace {

bool is_file_pattern(const shell::Word& word) {
  return std::ranges::any_of(word.parts, [](const shell::Part& part) {
    return part.kind == shell::Part::Kind::text && !part.quoted && has_glob(part.text);
  });
}

CommandPart understood_part(const CommandReading::Command& command) {
  CommandPart part{command};
  for (const auto& word : command.source.words) {
    part.written.push_back(part.written.empty() ? command.words.front() : word.text);
    part.has_pattern = part.has_pattern || is_file_pattern(word);
  }
  return part;
}

// A word that is only a variable may be empty, so it is left out.
CommandPart loose_part(const shell::Command& command) {
  CommandPart part;
  part.source = command;
  for (const auto& word : command.assignments) part.assignments.push_back(word.text);
  for (const auto& word : command.words) {
    part.written.push_back(word.text);
    if (word.text.starts_with('$') && is_variable_name(word.text.substr(1))) continue;
    const bool is_opaque = contains_any(word.text, {"$'", "$\"", "\\\n"});
    part.words.push_back(is_opaque ? word.text : shell::literal_value(word).value_or(word.text));
  }
  return part;
}

bool starts_with_redirection(const shell::Command& command) {
  return !command.redirections.empty() && command.text.starts_with(command.redirections.front().descriptor +
                                                                   command.redirections.front().operation);
}

// A word or a comment after a redirection is beyond the client.
bool ends_after_redirection(const CommandReading::Command& command, const std::string& whole) {
  const auto& source = command.source;
  if (source.redirections.empty() || source.words.empty() || starts_with_redirection(source)) return false;
  const auto& last = source.redirections.back();
  return last.operation != "<<<" &&
         (!source.text.ends_with(last.target.text) || whole.contains(source.text + " #"));
}

}  // namespace

Strings CommandPart::inside(std::string_view wrappers) const {
  Strings inner = words;
  while (!inner.empty() && is_listed(wrappers, inner.front())) {
    Strings next = wrapped_command(inner);
    if (next.empty()) break;
    inner = std::move(next);
  }
  return inner;
}

std::optional<std::string> CommandPart::shell_script() const {
  const Strings inner = inside("env nice nohup sudo time timeout");
  const bool is_shell =
      inner.size() > 2 && base_name(inner.front()).ends_with("sh") && runs_any_code(base_name(inner.front()));
  return is_shell && js_search("^-[a-z]*c$", inner[inner.size() - 2]) ? std::optional(inner.back())
                                                                      : std::nullopt;
}

Strings CommandPart::spellings_for_stopping() const {
  Strings spellings;
  const auto add = [&](std::string text) {
    if (!text.empty() && !std::ranges::contains(spellings, text)) spellings.push_back(std::move(text));
  };
  add(join(written, " "));
  if (!assignments.empty() && !words.empty()) add(join(assignments, " ") + " " + join(words, " "));
  for (Strings inner = words; !inner.empty(); inner = wrapped_command(inner)) {
    add(join(inner, " "));
    inner.front() = std::string(base_name(inner.front()));
    add(join(inner, " "));
  }
  return spellings;
}

Strings CommandPart::spellings_for_allowing() const {
  Strings spellings;
  if (!assignments.empty()) spellings.push_back(join(assignments, " ") + " " + join(written, " "));
  if (!std::ranges::all_of(assignments, is_harmless_assignment)) return spellings;
  spellings.push_back(join(written, " "));
  const Strings inner = inside(neutral_wrappers);
  if (inner.size() >= written.size()) return spellings;
  const auto start = written.end() - std::ssize(inner);
  if (!start[-1].contains('=') || start[-1].starts_with('-'))
    spellings.push_back(join({start, written.end()}, " "));
  return spellings;
}

CommandParts::CommandParts(const std::string& command, const std::string& home)
    : text(command), reading(read_command(command, home)) {
  understood = reading.depth == CommandReading::Depth::whole &&
               std::ranges::none_of(reading.commands,
                                    [&](const auto& each) { return ends_after_redirection(each, text); });
  if (understood) {
    for (const auto& each : reading.commands) parts.push_back(understood_part(each));
  } else if (reading.script) {
    for (const auto* each : shell::simple_commands_in(*reading.script)) parts.push_back(loose_part(*each));
  } else {
    parts.emplace_back().words = split(trim(text.substr(0, text.find_first_of(";|&\n"))), ' ');
  }
}

bool CommandParts::can_be_allowed_in_parts() const {
  const auto redirects_first = [](const CommandPart& part) { return starts_with_redirection(part.source); };
  return understood && !parts.empty() && !reading.uses_own_variable && !reading.detaches &&
         std::ranges::none_of(parts, redirects_first);
}

std::string CommandParts::pipeline() const {
  if (!reading.script || reading.script->size() != 1 || reading.script->front().commands.size() < 2)
    return "";
  Strings stages;
  for (const auto& command : reading.script->front().commands)
    stages.push_back(join(loose_part(command).written, " "));
  return join(stages, " | ");
}

bool CommandParts::is_plain() const {
  const auto is_plain_word = [](const shell::Word& word) {
    return !word.text.starts_with('~') && !(is_file_pattern(word) && word.text.contains('[')) &&
           std::ranges::all_of(word.parts,
                               [](const shell::Part& part) { return part.kind == shell::Part::Kind::text; });
  };
  const auto is_plain_command = [&](const shell::Command& command) {
    return command.kind == shell::Command::Kind::simple && command.assignments.empty() &&
           std::ranges::all_of(command.words, is_plain_word) &&
           (command.words.empty() || command.words[0].text != "\\time") &&
           std::ranges::all_of(command.redirections, [&](const shell::Redirection& redirection) {
             return is_listed("< > >> >&", redirection.operation) && is_plain_word(redirection.target);
           });
  };
  const auto is_plain_token = [](const shell::Token& token) {
    return token.kind != shell::Token::Kind::comment && token.text != "\n" && token.text != "|&";
  };
  return understood && !text.contains("\\\n") &&
         std::ranges::all_of(*reading.script,
                             [&](const shell::Pipeline& each) {
                               return !each.negated && std::ranges::all_of(each.commands, is_plain_command);
                             }) &&
         std::ranges::all_of(shell::tokenize(text).value_or(std::vector<shell::Token>()), is_plain_token);
}

}  // namespace guardfuzz::permissions
