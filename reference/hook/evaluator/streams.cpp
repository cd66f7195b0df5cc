#include <format>

#include "reference/hook/evaluator/interpreter.hpp"

namespace guardfuzz::reference_hook {
namespace {

// "0" for /dev/stdin, "3" for /dev/fd/3, and "" for a path that names no descriptor.
std::string descriptor_named(const std::string& path) {
  if (path == "/dev/stdin") return "0";
  if (path == "/dev/stdout") return "1";
  return path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/") ? base_name(path) : "";
}

}  // namespace

std::string Interpreter::capture(const Action& action) {
  std::string text;
  auto* const outer = std::exchange(output_, &text);
  action();
  output_ = outer;
  return text;
}

Status Interpreter::feed(std::string text, const Action& action) {
  auto outer = std::exchange(input_, std::make_shared<Input>(Input{std::move(text)}));
  const auto status = action();
  input_ = std::move(outer);
  return status;
}

void Interpreter::print(std::string_view text) {
  machine_.spend(text.size() * 4);
  *output_ += text;
}

std::string_view Interpreter::unread_input() const {
  return std::string_view(input_->text).substr(input_->consumed);
}

std::string Interpreter::read_path(const std::string& path) {
  const auto descriptor = path == "-" ? "0" : descriptor_named(machine_.resolve(path));
  if (descriptor == "0") {
    std::string text(unread_input());
    input_->consumed = input_->text.size();
    return text;
  }
  return machine_.read(machine_.value("&" + descriptor).value_or(path)).value_or(std::string{unknown_mark});
}

std::string Interpreter::read_paths(Words paths) {
  std::string text = paths.empty() ? read_path("-") : "";
  for (const auto& path : paths) text += read_path(path);
  return text;
}

void Interpreter::write_path(const std::string& path, const std::string& content, bool append) {
  const auto descriptor = descriptor_named(path);
  const auto target = machine_.value("&" + descriptor).value_or(path);
  watcher_({.input = content, .path = target, .writes = true});
  if (descriptor == "1") {
    print(content);
  } else if (const auto reader = pipe_readers_.find(target); reader != pipe_readers_.end()) {
    feed(content, [&] { return within(Machine::Scope::subshell, [&] { return run(*reader->second); }); });
  } else {
    machine_.write(target, content, append);
  }
}

std::string Interpreter::new_pipe(std::string_view content) {
  auto path = std::format("/dev/fd/{}", 63 + pipes_++);
  machine_.write(path, content);
  return path;
}

// The file that a redirection stands for, or "" if it closes a descriptor.
std::string Interpreter::open_target(const shell::Redirection& redirection) {
  if (redirection.document) return new_pipe(expand_unsplit(*redirection.document));
  if (redirection.operation == "<<<") return new_pipe(expand_unsplit(redirection.target) + '\n');
  const auto words = expand(redirection.target);
  if (words.empty()) return "";
  const auto& target = words.front();
  if (redirection.operation.ends_with('&') && target == "-") return "";
  if (redirection.operation.ends_with('&') && whole_number(target)) {
    return machine_.value("&" + target).value_or("/dev/fd/" + target);
  }
  watcher_({.path = target, .writes = redirection.operation.contains(">")});
  return machine_.resolve(target);
}

Status Interpreter::redirect(const shell::Command& command, const Action& action) {
  if (command.redirections.empty()) return action();
  std::optional<std::string> input, output;
  bool append = false;
  for (const auto& redirection : command.redirections) {
    const auto path = open_target(redirection);
    const bool reads = redirection.operation.starts_with('<');
    auto descriptor = redirection.descriptor.empty() ? (reads ? "0" : "1") : redirection.descriptor;
    if (path.empty()) continue;
    if (descriptor.starts_with('{')) {
      const auto variable = descriptor.substr(1, descriptor.size() - 2);
      descriptor = base_name(new_pipe(""));
      machine_.set(variable, descriptor);
    }
    if (descriptor == "0") {
      input = read_path(path);
    } else if (descriptor == "1") {
      output = path;
      append = redirection.operation.ends_with(">>");
    } else {
      machine_.modify("&" + descriptor) = {.elements = {{0, path}}, .exported = true};
    }
  }
  if (input && command.words.size() == 1 && command.words.front().text == "exec") *input_ = {*input};
  const Action fed = [&] { return input ? feed(*input, action) : action(); };
  if (!output) return fed();
  auto status = Status::unknown;
  write_path(*output, capture([&] { return status = fed(); }), append);
  return status;
}

}  // namespace guardfuzz::reference_hook
