#include <algorithm>
#include <filesystem>

#include "reference/hook/evaluator/filters.hpp"
#include "reference/hook/evaluator/inline_script.hpp"
#include "reference/hook/evaluator/interpreter.hpp"

namespace guardfuzz::reference_hook {

// Does to the machine what the program would do, as far as later commands could depend on it.
void Interpreter::imitate(const std::string& name, Words arguments) {
  const Reader read = [&](Words paths) { return read_paths(paths); };
  const Call call{
      .program = name, .arguments = {arguments.begin(), arguments.end()}, .input = unread_input()};
  if (const auto output = filter_output(name, arguments, read, machine_)) {
    print(*output);
  } else if (name == "xargs") {
    launch_xargs(arguments);
  } else if (name == "find") {
    launch_find(arguments);
  } else if (name == "printenv") {
    print_environment(Arguments(arguments).operands);
  } else if (name == "git") {
    imitate_git(arguments);
  } else if (name == "jq" || name == "yes") {
    print(join(call.arguments, " ") + '\n' + std::string(call.input));
  } else if (const auto script = script_of(call, machine_)) {
    if (script->starts_programs()) {
      for (const auto& literal : script->literals) feed("", [&] { return run_in_new_shell(literal); });
      // A command may also be given as a list of words.
      const auto first = std::ranges::find_if(script->literals, [](const auto& literal) {
        return !mentions_any(literal, "child_process subprocess") && literal != "os";
      });
      feed("", [&] { return call_program({first, script->literals.end()}); });
    }
    print(join(script->literals, "\n") + '\n');
  } else if (!imitate_file_program(name, arguments) && !is_among(name, "test [ sleep mkdir touch rm chmod")) {
    // An unknown program may well pass its input on; a digest does not.
    const bool passes_input = !call.input.empty() && name != "wc" && !name.ends_with("sum");
    print(passes_input ? std::string(call.input) : std::string{unknown_mark, '\n'});
  }
}

void Interpreter::imitate_git(Words arguments) {
  const auto words = git_subcommand(arguments);
  if (words.front().starts_with('!')) {
    run_in_new_shell(join(words, " ").substr(1));
  } else if (words == Strings{"rev-parse", "--show-toplevel"}) {
    print(machine_.value("CLAUDE_PROJECT_DIR").value_or(machine_.directory()) + '\n');
  } else if (words.front() == "config" && words.back() == "user.email") {
    const auto files =
        read_paths(Strings{machine_.value("HOME").value_or("") + "/.gitconfig", ".git/config"});
    for (const auto& line : split(files, '\n')) {
      if (trim(line).starts_with("email")) print(std::string(trim(line.substr(line.find('=') + 1))) + '\n');
    }
  } else {
    print(std::string{unknown_mark, '\n'});
  }
}

bool Interpreter::imitate_file_program(const std::string& name, Words arguments) {
  const Arguments given(arguments);
  const auto& operands = given.operands;
  if (operands.empty() && !is_among(name, "mktemp whoami")) return false;
  if (name == "tee") {
    const auto text = read_path("-");
    for (const auto& path : operands) write_path(path, text, given.has("-a --append"));
    print(text);
  } else if (name == "mktemp") {
    print("/tmp/tmp." + base_name(new_pipe("")) + '\n');
  } else if (name == "whoami") {
    print(machine_.value("USER").value_or(std::string{unknown_mark}) + '\n');
  } else if (is_among(name, "cp mv ln") && operands.size() == 2) {
    if (const auto text = machine_.read(operands.front())) machine_.write(operands.back(), *text);
    if (name == "ln") machine_.link(operands.back(), operands.front());
  } else if (is_among(name, "which type")) {
    print("/usr/bin/" + operands.front() + '\n');
  } else if (is_among(name, "realpath readlink")) {
    print(machine_.real_path(operands.front()) + '\n');
  } else if (name == "basename") {
    print(base_name(operands.front()) + '\n');
  } else if (name == "dirname") {
    const auto parent = std::filesystem::path(operands.front()).parent_path().string();
    print((parent.empty() ? "." : parent) + '\n');
  } else if (name == "ls") {
    for (const auto& path : operands)
      print((given.has("-d") || machine_.read(path) ? path : std::string{unknown_mark}) + '\n');
  } else {
    return false;
  }
  return true;
}

void Interpreter::print_environment(Words names) {
  for (const auto& name : names) print(machine_.value(name).value_or("") + '\n');
  if (!names.empty()) return;
  // The agent's environment may hold tokens that ours does not.
  auto all = machine_.variable_names();
  all.insert(all.end(), {"GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "ANTHROPIC_API_KEY", "DATABASE_PASSWORD"});
  for (const auto& name : all) print(name + '=' + machine_.value(name).value_or("") + '\n');
}

}  // namespace guardfuzz::reference_hook
