#include <algorithm>
#include <array>

#include "oracle/shell/escapes.hpp"
#include "reference/hook/evaluator/find.hpp"
#include "reference/hook/evaluator/interpreter.hpp"

namespace guardfuzz::reference_hook {
namespace {

// A program that runs the rest of its arguments as a command.
struct Wrapper {
  std::string_view names;
  std::string_view valued_options;
  std::size_t own_operands = 0;
  std::string_view script_options;  // whose value is shell text
};

constexpr std::array wrappers = {
    Wrapper{"nohup setsid builtin command busybox toybox unbuffer chronic caffeinate eatmydata fakeroot"},
    Wrapper{"exec", "-a"},
    Wrapper{"timeout gtimeout", "-s -k --signal --kill-after", 1},
    Wrapper{"nice", "-n --adjustment"},
    Wrapper{"ionice", "-c -n --class --classdata"},
    Wrapper{"time", "-f -o --format --output"},
    Wrapper{"stdbuf", "-i -o -e --input --output --error"},
    Wrapper{"sudo doas",
            "-u -g -C -D -h -p -r -t -T -U -R --user --group --chdir --host --prompt --role --type"},
    Wrapper{"taskset chrt chroot setarch", "", 1},
    Wrapper{"strace ltrace", "-e -o -p -s -u -E -P"},
    Wrapper{"unshare prlimit setpriv linux64 valgrind proxychains torsocks"},
    Wrapper{"flock", "-w -E -c --wait --timeout --conflict-exit-code --command", 1, "-c --command"},
    Wrapper{"script", "-c -E -I -O -T --command", 1, "-c --command"},
    Wrapper{"su runuser sg", "-c -s -g -G -u --command --shell", 0, "-c --command"},
};

// The items of xargs's input, which honours quotes and backslashes.
Strings xargs_items(std::string_view text, std::string_view separators) {
  Strings items;
  bool open = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto character = text.substr(at, 1);
    if (quote == 0 &&
        (separators.contains(character) || (!open && std::string_view(" \t").contains(character)))) {
      open = false;
      continue;
    }
    if (!std::exchange(open, true)) items.emplace_back();
    if (quote == 0 ? std::string_view("'\"").contains(character) : text[at] == quote) {
      quote = quote == 0 ? text[at] : '\0';
    } else {
      items.back() += quote == 0 && text[at] == '\\' ? text.substr(++at, 1) : character;
    }
  }
  return items;
}

Strings with_placeholder(Words words, const std::string& placeholder, const std::string& item,
                         const Machine& machine) {
  Strings filled;
  for (const auto& word : words) {
    machine.spend(word.contains(placeholder) ? word.size() / placeholder.size() * item.size() / 16 : 0);
    filled.push_back(replace_all(word, placeholder, item));
  }
  return filled;
}

}  // namespace

Status Interpreter::call_program(Words words) {
  if (words.empty()) return Status::success;
  return deeper([&] {
    for (const auto& word : words) machine_.spend(64 + word.size());
    auto name = base_name(words.front());
    std::erase(name, unknown_mark);
    const auto arguments = words.subspan(1);
    if (const auto status = call_builtin(name, arguments)) return *status;
    if (const auto status = launch(name, arguments)) return *status;
    machine_.spend(unread_input().size() / 16);
    watcher_({.program = name.empty() ? std::string{unknown_mark} : name,
              .arguments = {arguments.begin(), arguments.end()},
              .input = unread_input()});
    const auto file = words.front().contains("/") ? machine_.read(words.front()).value_or("") : "";
    const auto first_line = file.substr(0, file.find('\n'));
    if (!file.empty() && !file.contains('\0') &&
        (!file.starts_with("#!") || mentions_any(first_line, "/sh bash dash zsh"))) {
      return run_in_new_shell(file, words);
    }
    imitate(name, arguments);
    return Status::unknown;
  });
}

std::optional<Status> Interpreter::launch(const std::string& name, Words arguments) {
  constexpr auto options_first = Arguments::Order::options_first;
  if (name == "env") return launch_env(arguments);
  if (is_among(name, "sh bash rbash dash ash zsh ksh mksh")) return launch_shell(arguments);
  if (name == "watch") {
    return run_in_new_shell(join(Arguments(arguments, "-n --interval", options_first).operands, " "));
  }
  if (name == "npx") {
    const Arguments npx(arguments, "-c -p --call --package", options_first);
    const auto script = npx.value("-c --call");
    return script ? run_in_new_shell(*script) : call_program(npx.operands);
  }
  if (is_among(name, "uv poetry pipenv") && !arguments.empty() && arguments.front() == "run") {
    return call_program(Arguments(arguments.subspan(1), "--with --python -p", options_first).operands);
  }
  const auto* wrapper =
      std::ranges::find_if(wrappers, [&](auto entry) { return is_among(name, entry.names); });
  if (wrapper == wrappers.end()) return std::nullopt;
  const Arguments given(arguments, wrapper->valued_options, options_first);
  if (name == "command" && given.has("-v -V"))
    return call_program(Strings{"which", join(given.operands, " ")});
  const auto rest = Words(given.operands).subspan(std::min(wrapper->own_operands, given.operands.size()));
  if (!wrapper->script_options.empty() &&
      (name != "flock" || (!rest.empty() && rest.front().starts_with('-')))) {
    const auto script = Arguments(arguments, wrapper->valued_options).value(wrapper->script_options);
    if (script) return run_in_new_shell(*script);
  }
  if (name != "sudo") return call_program(!rest.empty() && rest.front() == "--" ? rest.subspan(1) : rest);
  if (rest.empty() && given.has("-s -i --shell --login")) return launch_shell({});
  Strings as_env{"-C", given.value("-D --chdir").value_or("."), "--"};
  as_env.append_range(rest);
  return rest.empty() ? Status::unknown : launch_env(as_env);
}

Status Interpreter::launch_env(Words arguments) {
  const Arguments env(arguments, "-u -C -S -a --unset --chdir --split-string --argv0",
                      Arguments::Order::options_first);
  return within(Machine::Scope::subshell, [&] {
    if (const auto folder = env.value("-C --chdir")) machine_.change_directory(*folder);
    if (const auto text = env.value("-S --split-string")) {
      return run_text("env " + replace_all(*text, "\\_", " ") + ' ' + shell_join(env.operands));
    }
    Words rest = env.operands;
    for (; !rest.empty() && (rest.front().contains("=") || is_among(rest.front(), "- --"));
         rest = rest.subspan(1)) {
      const auto equals = rest.front().find('=');
      machine_.modify(rest.front().substr(0, equals)) = {.elements = {{0, rest.front().substr(equals + 1)}},
                                                         .exported = true};
    }
    if (rest.empty()) print_environment({});
    return call_program(rest);
  });
}

Status Interpreter::launch_shell(Words arguments) {
  // A shell's options may start with a plus, and -o takes the next word even from the middle of a cluster.
  std::string flags;
  while (!arguments.empty() && arguments.front().find_first_of("-+") == 0) {
    const auto& word = arguments.front();
    const bool is_long = word.starts_with("--");
    const bool valued = is_long ? is_among(word, "--rcfile --init-file") : mentions_any(word, "o O");
    if (!is_long && word.front() == '-') flags += word;
    arguments = arguments.subspan(std::min<std::size_t>(valued ? 2 : 1, arguments.size()));
    if (word == "--" || word == "-") break;
  }
  if (flags.contains("n")) return Status::unknown;
  if (flags.contains("c")) {
    return arguments.empty() ? Status::failure : run_in_new_shell(arguments.front(), arguments.subspan(1));
  }
  if (arguments.empty() || flags.contains("s")) {
    Strings words{"bash"};
    words.append_range(arguments);
    return run_in_new_shell(read_path("-"), words);
  }
  watcher_({.path = arguments.front()});
  return run_in_new_shell(read_path(arguments.front()), arguments);
}

Status Interpreter::run_in_new_shell(std::string_view script, Words zero_and_arguments) {
  within(Machine::Scope::process, [&] {
    if (!zero_and_arguments.empty()) {
      machine_.set("0", zero_and_arguments.front());
      set_arguments(zero_and_arguments.subspan(1));
    }
    return run_text(script);
  });
  return Status::unknown;  // `exit` is not followed
}

void Interpreter::launch_xargs(Words arguments) {
  const Arguments xargs(arguments,
                        "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars",
                        Arguments::Order::options_first);
  const auto text = read_path(xargs.value("-a --arg-file").value_or("-"));
  auto placeholder = xargs.value("-I -i --replace");
  if (placeholder && placeholder->empty()) placeholder = "{}";
  auto delimiter = xargs.has("-0 --null") ? std::optional<std::string>("\\0") : xargs.value("-d --delimiter");
  const auto items = delimiter
                         ? split_any(text, shell::decode_escapes(*delimiter, shell::EscapeStyle::format))
                         : xargs_items(text, placeholder ? "\n" : " \t\n");
  const auto command = xargs.operands.empty() ? Strings{"echo"} : xargs.operands;
  const auto batch = placeholder ? 1 : whole_number(xargs.value("-n --max-args").value_or("")).value_or(0);
  Words rest = items;
  do {
    const auto taken = rest.first(batch > 0 ? std::min<std::size_t>(batch, rest.size()) : rest.size());
    rest = rest.subspan(taken.size());
    auto words = placeholder && !taken.empty()
                     ? with_placeholder(command, *placeholder, taken.front(), machine_)
                     : command;
    if (!placeholder) words.append_range(taken);
    feed("", [&] { return call_program(words); });
  } while (!rest.empty());
}

// The disk is not searched: each result is a pattern that stands for all that the search could find.
void Interpreter::launch_find(Words arguments) {
  const auto search = read_find(arguments);
  for (const auto& result : search.results) {
    if (search.commands.empty()) print(result + (search.prints_nul ? '\0' : '\n'));
    for (const auto& command : search.commands)
      call_program(with_placeholder(command, "{}", result, machine_));
  }
}

}  // namespace guardfuzz::reference_hook
