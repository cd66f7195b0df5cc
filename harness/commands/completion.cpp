#include <iostream>

#include "generators/hook/seeds.hpp"
#include "harness/commands/table.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view completed_levels = "seeds everyday disguised runtime";

std::string bash_completion() {
  Strings commands;
  std::string branches;
  for (const auto& entry : command_table()) {
    commands.emplace_back(entry.name);
    std::string words = "--help";
    for (const auto& option : options_of(entry, *entry.make({}))) words += " --" + option.name;
    branches += fmt::format("    {}) words='{}' ;;\n", entry.name, words);
  }
  return fmt::format(R"(_guardfuzz() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} words=
  COMPREPLY=()
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *" -- "* ]] && return
  [[ $current == -* ]] && case ${{COMP_WORDS[1]}} in
{}  esac
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
    --suite) words='{}' ;;
    --level) words='{}' ;;
  esac
  ((COMP_CWORD == 1)) && words='{} --help --version'
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _guardfuzz guardfuzz
)",
                     branches, join(suite_names(), " "), completed_levels, join(commands, " "));
}

std::string fish_completion() {
  const auto quoted = [](std::string_view text) {
    return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
  };
  std::string text;
  for (const auto& entry : command_table()) {
    text += fmt::format("complete -c guardfuzz -n __fish_use_subcommand -f -a {} -d {}\n", entry.name,
                        quoted(entry.summary));
    for (const auto& option : options_of(entry, *entry.make({}))) {
      const auto values = option.name == "suite"
                              ? join(suite_names(), " ")
                              : std::string(option.name == "level" ? completed_levels : "");
      text += fmt::format("complete -c guardfuzz -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n",
                          entry.name, option.name,
                          !values.empty()        ? " -x -a " + quoted(values)
                          : option.value.empty() ? ""
                                                 : " -r",
                          quoted(option.help));
    }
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
