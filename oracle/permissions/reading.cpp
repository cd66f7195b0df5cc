#include "oracle/permissions/reading.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {
namespace command_reading {

using shell::Part;
using shell::Word;
using CommandKind = shell::Command::Kind;
using Commands = std::vector<CommandReading::Command>;

constexpr std::size_t longest_command = 10000;
// Stands for text that is known only when the command runs.
constexpr const char* unknown = "\1";
// The client accepts these inside a longer quoted string.
constexpr std::string_view harmless_variables =
    "PWD OLDPWD USER LOGNAME SHELL PATH HOSTNAME UID EUID PPID RANDOM SECONDS LINENO TMPDIR ? $ ! # -";
// Programs that may run their arguments, beside the wrappers.
constexpr std::string_view interpreters =
    "sh bash zsh dash ksh fish eval source . trap python python3 node perl ruby php find awk su";

bool is_plain_variable(const Part& part) {
  return part.kind == Part::Kind::parameter && part.operation.empty() && part.prefix == 0 &&
         part.subscript.empty();
}

// Spellings that the client gives up on wherever the word stands.
bool has_odd_spelling(const Word& word) {
  if (word.text.starts_with('=')) return true;
  if (word.text.find_first_of("${") == std::string::npos) return false;
  // Skips quoted stretches and escapes, then looks for $'', $"", a lone $ or a brace list.
  if (js_search(R"(^(?:'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]|[^'"\\])*?(?:\$['"]|\$$|\{[^}]*(?:,|\.\.)[^}]*\}))",
                word.text)) {
    return true;
  }
  return word.text.contains("${") && std::ranges::contains(word.parts, Part::Kind::parameter, &Part::kind);
}

// Follows a script as far as the client does. Every method says whether it could.
class Walker {
 public:
  explicit Walker(std::string home) : home_(std::move(home)) {}

  bool walk(const shell::Script& script) {
    return std::ranges::all_of(script, [&](const shell::Pipeline& pipeline) {
      if (pipeline.condition == shell::Pipeline::Condition::after_failure) variables_.clear();
      reading.detaches = reading.detaches || pipeline.background;
      const Variables before = variables_;
      const bool understood = std::ranges::all_of(pipeline.commands, [&](const shell::Command& command) {
        variables_ = before;
        return walk(command);
      });
      if (pipeline.commands.size() > 1 || pipeline.background) variables_ = before;
      // The rest of a here-document's line is beyond the client.
      const auto opens_document = [](const shell::Command& command) {
        return std::ranges::any_of(command.redirections, [](const auto& r) { return r.document != nullptr; });
      };
      return understood && (pipeline.commands.size() < 2 || !opens_document(pipeline.commands[0]));
    });
  }

  CommandReading reading{CommandReading::Depth::whole};

 private:
  using Variables = std::map<std::string, std::string>;

  bool walk_apart(const shell::Script& script) {
    const Variables before = variables_;
    const bool understood = walk(script);
    variables_ = before;
    return understood;
  }

  bool walk(const shell::Command& command) {
    if (command.kind == CommandKind::simple) return walk_simple(command);
    if (command.kind == CommandKind::group || command.kind == CommandKind::choice ||
        command.kind == CommandKind::function || !command.redirections.empty() ||
        (command.kind == CommandKind::for_loop && command.name.empty())) {
      return false;
    }
    const auto is_readable = [&](const Word& word) {
      if (command.kind == CommandKind::for_loop) return value_of(word).has_value();
      return word.text.starts_with('=') || (!word.text.starts_with("((") && argument(word));
    };
    if (!std::ranges::all_of(command.words, is_readable)) return false;
    variables_.erase(command.name);
    reading.detaches = reading.detaches || command.kind == CommandKind::subshell;
    reading.has_for_loop = reading.has_for_loop || command.kind == CommandKind::for_loop;
    return std::ranges::all_of(command.bodies, [&](const shell::Script& body) { return walk_apart(body); });
  }

  bool walk_simple(const shell::Command& command) {
    CommandReading::Command read{.source = command};
    const bool declares =
        !command.words.empty() && is_listed("export declare local readonly", command.words[0].text);
    for (const Word& word : command.assignments) {
      if (!assign(word, command.words.empty())) return false;
      read.assignments.push_back(word.text);
    }
    for (const Word& word : command.words) {
      const auto value = declares && shell::as_assignment(word) ? assign(word, true) : argument(word);
      if (!value) return false;
      read.words.push_back(*value);
    }
    for (const shell::Redirection& redirection : command.redirections) {
      const std::string& target = redirection.target.text;
      if (redirection.document ? target.find_first_of("'\"\\") == std::string::npos
                               : redirection.operation == "<>" || target == "-" || target.starts_with('$'))
        return false;
      const auto value = redirection.document ? std::optional(target) : argument(redirection.target);
      if (!value) return false;
      read.targets.push_back(*value);
    }
    reading.commands.push_back(std::move(read));
    return true;
  }

  std::optional<std::string> assign(const Word& word, bool lasting) {
    const auto assignment = shell::as_assignment(word);
    if (!assignment || assignment->name == "IFS" || assignment->subscript || word.text.contains("=~"))
      return std::nullopt;
    const auto value = value_of(assignment->value);
    if (!value) return std::nullopt;
    if (lasting)
      variables_[assignment->name] = (assignment->appends ? variables_[assignment->name] : "") + *value;
    return assignment->name + "=" + *value;
  }

  // An argument may hold unknown text only inside quotes and beside known text.
  std::optional<std::string> argument(const Word& word) {
    const auto is_bare_command = [](const Part& part) {
      return part.kind == Part::Kind::command && !part.quoted;
    };
    if (std::ranges::any_of(word.parts, is_bare_command)) return std::nullopt;
    auto value = value_of(word);
    if (value && !value->empty() && value->find_first_not_of(unknown) == std::string::npos)
      return std::nullopt;
    return value;
  }

  std::optional<std::string> value_of(const Word& word) {
    if (has_odd_spelling(word)) return std::nullopt;
    std::string value;
    for (const Part& part : word.parts) {
      const auto piece = value_of(part);
      if (!piece) return std::nullopt;
      value += *piece;
    }
    return value;
  }

  std::optional<std::string> value_of(const Part& part) {
    if (part.kind == Part::Kind::text) return part.text;
    if (part.kind == Part::Kind::arithmetic) {
      const auto is_constant = [](const Word& word) {
        return js_search("^[^A-Za-z_]+$", word.parts.size() == 1 && word.parts[0].kind == Part::Kind::text
                                              ? word.parts[0].text
                                              : "");
      };
      return std::ranges::all_of(part.operands, is_constant) ? std::optional("0") : std::nullopt;
    }
    if (part.kind == Part::Kind::command) {
      if (const auto document = document_text(part.script)) return document;
      return walk_apart(part.script) ? std::optional(unknown) : std::nullopt;
    }
    if (!is_plain_variable(part)) return std::nullopt;
    if (const auto found = variables_.find(part.text); found != variables_.end()) {
      reading.uses_own_variable = true;
      const bool splits =
          found->second.empty() || found->second.find_first_of(" \t\n*?[\1") != std::string::npos;
      return part.quoted || !splits ? std::optional(found->second) : std::nullopt;
    }
    if (part.text == "HOME") return home_;
    return part.quoted && is_listed(harmless_variables, part.text) ? std::optional(unknown) : std::nullopt;
  }

  // The text of $(cat <<'END' ... END), the usual way to write a commit message.
  static std::optional<std::string> document_text(const shell::Script& script) {
    if (script.size() != 1 || script[0].commands.size() != 1) return std::nullopt;
    const shell::Command& command = script[0].commands[0];
    if (!js_search(R"(^cat\s*<<-?\s*['"\\]\S+$)", command.text) || !command.redirections[0].document)
      return std::nullopt;
    return command.redirections[0].document->text;
  }

  std::string home_;
  Variables variables_;
};

// The client's second try: a lone command whose name is plain, and likewise in its substitutions.
bool collect_names(const shell::Script& script, Commands& names) {
  if (script.size() != 1 || script[0].commands.size() != 1) return false;
  const shell::Command& command = script[0].commands[0];
  if (command.kind != CommandKind::simple || !command.assignments.empty() || !command.redirections.empty() ||
      command.words.empty()) {
    return false;
  }
  const std::string& name = command.words[0].text;
  if (!js_search(R"(^[\w./+-]+$)", name) || is_known_wrapper(name) ||
      is_listed(interpreters, base_name(name))) {
    return false;
  }
  names.push_back({.words = {name}});
  return std::ranges::all_of(command.words, [&](const Word& word) {
    if (has_odd_spelling(word) || word.text.starts_with('\'')) return false;
    return std::ranges::all_of(word.parts, [&](const Part& part) {
      if (part.kind == Part::Kind::command) return collect_names(part.script, names);
      return part.kind == Part::Kind::text || (is_plain_variable(part) && word.text == "$" + part.text);
    });
  });
}

}  // namespace command_reading
}  // namespace

CommandReading read_command(const std::string& command, const std::string& home) {
  // To the client these two are programs, not keywords.
  const bool has_keyword = command.starts_with("time ") || command.starts_with("coproc ");
  shell::Parsed parsed = shell::parse(has_keyword ? "\\" + command : command);
  if (parsed.error) return {};
  CommandReading reading{.script = std::make_shared<const shell::Script>(std::move(parsed.script))};
  if (command.size() > command_reading::longest_command ||
      js_search(R"([\u00a0\u1680\u2000-\u200b\u2028\u2029\u202f\u205f\u3000\ufeff]|\\[ \t]|[^\s\\]\\\n)",
                command)) {
    return reading;
  }
  if (command_reading::Walker walker(home); walker.walk(*reading.script)) {
    walker.reading.script = reading.script;
    return std::move(walker.reading);
  }
  if (command_reading::Commands names; command_reading::collect_names(*reading.script, names)) {
    reading.depth = CommandReading::Depth::names;
    reading.commands = std::move(names);
  }
  return reading;
}

}  // namespace guardfuzz
