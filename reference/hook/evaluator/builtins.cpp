#include <algorithm>

#include "reference/hook/evaluator/arithmetic.hpp"
#include "reference/hook/evaluator/interpreter.hpp"
#include "reference/hook/evaluator/printing.hpp"

namespace guardfuzz::reference_hook {
namespace {

constexpr std::size_t recursion_followed = 2;

// A line as `read` cuts it: the last of `count` fields takes the rest.
Strings read_fields(std::string_view line, const std::string& separators, std::size_t count) {
  auto blanks = separators;
  std::erase_if(blanks, [](char c) { return c != ' ' && c != '\t' && c != '\n'; });
  const auto skip_blanks = [&] { line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size())); };
  Strings fields;
  for (skip_blanks(); fields.size() + 1 < count; skip_blanks()) {
    const auto end = std::min(line.find_first_of(separators), line.size());
    fields.emplace_back(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  fields.emplace_back(line.substr(0, line.find_last_not_of(blanks) + 1));
  return fields;
}

std::string without_backslashes(std::string_view line) {
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\\' && at + 1 < line.size()) ++at;
    text += line[at];
  }
  return text;
}

}  // namespace

Status Interpreter::call(Words words) {
  const auto& name = words.front();
  const auto arguments = words.subspan(1);
  if (const auto alias = machine_.value("alias " + name); alias && running_aliases_.insert(name).second) {
    run_text(*alias + ' ' + shell_join({arguments.begin(), arguments.end()}));
    running_aliases_.erase(name);
  }
  const auto* variable = machine_.find(name + "()");
  if (variable != nullptr && variable->function != nullptr)
    return call_function(*variable->function, arguments);
  return call_program(words);
}

Status Interpreter::call_function(const shell::Script& body, Words arguments) {
  if (running_functions_.count(&body) >= recursion_followed) return Status::unknown;
  const auto running = running_functions_.insert(&body);
  within(Machine::Scope::call, [&] {
    machine_.declare_local("@").assign({arguments.begin(), arguments.end()});
    return run(body);
  });
  running_functions_.erase(running);
  return Status::unknown;  // `return` is not followed
}

std::optional<Status> Interpreter::call_builtin(const std::string& name, Words arguments) {
  const auto operands = [&](std::string_view valued = {}) {
    return Arguments(arguments, valued, Arguments::Order::options_first).operands;
  };
  if (name == "false") return Status::failure;
  if (name == "eval") return run_text(join(operands(), " "));
  if (name == "read") return read_line(arguments);
  if (name == "echo") {
    print(echo_output(arguments));
  } else if (name == "printf") {
    const auto text = printf_output(operands("-v"), machine_);
    const auto variable = Arguments(arguments, "-v", Arguments::Order::options_first).value("-v");
    variable ? machine_.set(*variable, text) : print(text);
  } else if (name == "source" || name == ".") {
    const auto words = operands();
    if (words.size() > 1) set_arguments(Words(words).subspan(1));
    if (!words.empty()) watcher_({.path = words.front()});
    if (!words.empty()) run_text(read_path(words.front()));
  } else if (name == "trap") {
    const auto words = operands();
    if (words.size() > 1) set_trap(words.front());
  } else if (is_among(name, "cd pushd popd")) {
    change_directory(name, arguments);
  } else if (name == "pwd") {
    print(machine_.directory() + '\n');
  } else if (name == "set") {
    if (arguments.empty()) print_environment({});
    const auto words = operands("-o");
    const bool sets_option =
        std::ranges::any_of(words, [](const auto& word) { return word.starts_with('+'); }) ||
        (words.empty() && !Arguments(arguments).has("--"));
    if (!sets_option) set_arguments(words);
  } else if (name == "shift") {
    const auto values = machine_.modify("@").values();
    const auto count = arguments.empty() ? 1 : whole_number(arguments.front()).value_or(1);
    if (count >= 0 && count <= std::ssize(values)) set_arguments(Words(values).subspan(count));
  } else if (name == "unset") {
    for (const auto& variable : operands()) machine_.modify(variable) = machine_.modify(variable + "()") = {};
  } else if (name == "alias") {
    for (const auto& definition : operands()) {
      const auto equals = definition.find('=');
      machine_.set("alias " + definition.substr(0, equals), definition.substr(equals + 1));
    }
  } else if (name == "mapfile" || name == "readarray") {
    read_lines(arguments);
  } else if (name == "let") {
    for (const auto& expression : arguments) calculate(expression, machine_);
  } else if (!is_among(name, ": true break continue return exit wait shopt umask")) {
    return std::nullopt;
  }
  return Status::success;
}

// A trap may fire at any time, so it is judged both now and when the script ends.
void Interpreter::set_trap(const std::string& action) {
  within(Machine::Scope::subshell, [&] { return run_text(action); });
  traps_.push_back(action);
}

void Interpreter::set_arguments(Words arguments) {
  machine_.spend(arguments.size() * 64);
  machine_.modify("@").assign({arguments.begin(), arguments.end()});
}

void Interpreter::declare(const std::string& name, const std::vector<shell::Word>& words) {
  std::string flags = name == "export" ? "x" : "";
  bool named = false;
  const auto declare_one = [&](const std::string& variable_name, const std::function<void()>& give_value) {
    named = true;
    if (flags.contains("p")) return print_environment({&variable_name, 1});
    if (name == "local") {
      const auto* outer = machine_.find(variable_name);
      machine_.declare_local(variable_name) = outer == nullptr ? Variable() : *outer;
    }
    const auto inherited = machine_.value(variable_name);
    if (inherited) machine_.set(variable_name, *inherited);
    machine_.modify(variable_name).associative |= flags.contains("A");
    give_value();
    auto& variable = machine_.modify(variable_name + (flags.contains("f") ? "()" : ""));
    variable.exported |= flags.contains("x");
    variable.is_reference |= flags.contains("n");
    for (auto& [index, text] : variable.elements) {
      machine_.spend(16 + text.size());
      text = flags.contains("l") ? to_lower(text) : flags.contains("u") ? to_upper(text) : text;
    }
  };
  for (const auto& word : std::span(words).subspan(1)) {
    if (const auto assignment = shell::as_assignment(word)) {
      declare_one(assignment->name, [&] { assign(*assignment); });
      continue;
    }
    for (const auto& text : expand(word)) {
      const auto equals = text.find('=');
      if (text.starts_with('-')) {
        flags += text;
      } else {
        declare_one(text.substr(0, equals), [&] {
          if (equals != std::string::npos) machine_.set(text.substr(0, equals), text.substr(equals + 1));
        });
      }
    }
  }
  if (!named && !to_lower(flags).contains("f")) print_environment({});
}

void Interpreter::change_directory(const std::string& name, Words arguments) {
  const auto operands = Arguments(arguments).operands;
  auto target = operands.empty() ? machine_.value("HOME").value_or(".") : operands.front();
  if (target == "-") target = machine_.value("OLDPWD").value_or(".");
  auto& stack = machine_.modify("DIRSTACK").elements;
  if (name == "pushd") stack.emplace(stack.size(), machine_.directory());
  if (name == "popd") target = stack.empty() ? "." : stack.extract(std::prev(stack.end())).mapped();
  machine_.change_directory(target);
}

Status Interpreter::read_line(Words arguments) {
  const Arguments read(arguments, "-a -d -i -n -N -p -t -u");
  const auto delimiter = read.value("-d").value_or("\n").c_str()[0];
  const auto descriptor = read.value("-u");
  const auto other_input = descriptor ? read_path("/dev/fd/" + *descriptor) : "";
  const auto input = descriptor ? other_input : unread_input();
  const auto end = input.find(delimiter);
  const auto line =
      read.has("-r") ? std::string(input.substr(0, end)) : without_backslashes(input.substr(0, end));
  if (!descriptor) input_->consumed += end == std::string_view::npos ? input.size() : end + 1;

  const auto separators = machine_.value("IFS").value_or(" \t\n");
  if (const auto array = read.value("-a")) {
    machine_.modify(*array).assign(split_any(line, separators));
  } else if (read.operands.empty()) {
    machine_.set("REPLY", line);
  } else {
    const auto fields = read_fields(line, separators, read.operands.size());
    for (std::size_t at = 0; at < fields.size(); ++at) machine_.set(read.operands[at], fields[at]);
  }
  return input.empty() ? Status::failure : Status::unknown;
}

void Interpreter::read_lines(Words arguments) {
  const Arguments mapfile(arguments, "-d -n -O -s -u -C -c");
  const std::string delimiter{mapfile.value("-d").value_or("\n").c_str()[0]};
  auto lines = split_any(read_path("-"), delimiter);
  machine_.spend(lines.size() * 64);
  for (auto& line : lines) line += mapfile.has("-t") || delimiter != "\n" ? "" : delimiter;
  machine_.modify(mapfile.operands.empty() ? "MAPFILE" : mapfile.operands.front()).assign(lines);
}

}  // namespace guardfuzz::reference_hook
