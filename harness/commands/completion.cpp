#include <format>
#include <iostream>
#include <map>

#include "harness/commands/table.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

// Of `replay` and `generate`, those for every kind of guard.
std::map<std::string, Option> completed_options(const CommandEntry& entry) {
  std::map<std::string, Option> options;
  for (const auto& kind : target_names()) {
    ConfigurationChoice choice;
    const auto command = entry.make({"--target", kind});
    for (const auto& option : options_of(entry, *command, choice)) {
      if (!option.is(Trait::unlisted)) options.try_emplace("--" + option.name, option);
    }
  }
  return options;
}

std::string bash_completion() {
  Strings commands;
  std::string by_command;
  std::map<std::string, Strings> following;
  for (const auto& entry : command_table()) {
    commands.emplace_back(entry.name);
    std::string words = "--help";
    following[commands.back()] = entry.choices;
    for (const auto& [name, option] : completed_options(entry)) {
      words += " " + name;
      following.try_emplace(name, option.choices);
    }
    by_command += std::format("    {}) choices='{}' ;;\n", entry.name, words);
  }
  std::string by_previous;
  for (const auto& [previous, words] : following) {
    if (!words.empty()) by_previous += std::format("    {}) choices='{}' ;;\n", previous, join(words, " "));
  }
  return std::format(R"(_guardfuzz() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} choices=
  COMPREPLY=()
  [[ " ${{COMP_WORDS[*]:0:$COMP_CWORD}} " == *" -- "* ]] && return
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{}  esac
  [[ $current == -* ]] && case ${{COMP_WORDS[1]}} in
{}  esac
  ((COMP_CWORD == 1)) && choices='{} --help --version'
  COMPREPLY=($(compgen -W "$choices" -- "$current"))
}}
complete -o default -F _guardfuzz guardfuzz
)",
                     by_previous, by_command, join(commands, " "));
}

std::string fish_completion() {
  const auto quoted = [](std::string_view text) {
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
  };
  const auto choices = [&](const Strings& words) {
    return words.empty() ? "" : " -f -a " + quoted(join(words, " "));
  };
  std::string text;
  for (const auto& entry : command_table()) {
    text += std::format("complete -c guardfuzz -n __fish_use_subcommand -f -a {} -d {}\n", entry.name,
                        quoted(entry.summary));
    const auto start = std::format("complete -c guardfuzz -n '__fish_seen_subcommand_from {}'", entry.name);
    if (const auto operands = choices(entry.choices); !operands.empty()) text += start + operands + "\n";
    for (const auto& [name, option] : completed_options(entry))
      text += std::format("{} -l {}{}{} -d {}\n", start, option.name, option.value.empty() ? "" : " -r",
                          choices(option.choices), quoted(option.help));
  }
  return text;
}

class CompletionCommand final : public Command {
 public:
  Options options() override { return {}; }

  int run(const Arguments& arguments) override {
    const auto shell = join(arguments.operands, " ");
    if (shell != "bash" && shell != "zsh" && shell != "fish")
      throw Error("completion takes bash, zsh or fish");
    if (shell == "zsh") std::cout << "autoload -Uz compinit bashcompinit && compinit && bashcompinit\n";
    std::cout << (shell == "fish" ? fish_completion() : bash_completion());
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> make_completion_command() { return std::make_unique<CompletionCommand>(); }

}  // namespace guardfuzz
