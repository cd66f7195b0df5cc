// Hooks that are switched off, or whose program cannot start. Nothing is run, and no argument is shown.

#include <format>

#include "oracle/lint/context.hpp"
#include "oracle/shell/syntax.hpp"

namespace guardfuzz::lint {
namespace {

constexpr std::string_view shell_words =
    "! . : [ [[ { alias break case cd command continue echo eval exec exit export false for function getopts "
    "hash if "
    "kill local printf pwd read readonly return set shift source test time trap true type ulimit umask unset "
    "until "
    "wait while";
constexpr std::string_view script_runners = "bash dash node perl python python3 ruby sh zsh";

// The leading words of the first command, as far as the text alone gives them.
Strings leading_words(const Handler& handler, const SettingsFolders& folders) {
  const std::string project = folders.project.string();
  if (handler.args) return handler.argv({{"CLAUDE_PROJECT_DIR", project}});
  // Stand-ins that need no quoting, so that the folders' own names cannot change how the text is cut.
  auto text = replace_all(" " + handler.command, " ~/", " @home@/");
  for (const auto* const name : {"${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR"})
    text = replace_all(text, name, "@project@");
  for (const auto* const name : {"${HOME}", "$HOME"}) text = replace_all(text, name, "@home@");
  Strings words;
  // After "||" the writer has planned for a failure.
  if (text.contains("||")) return words;
  for (const auto& token : shell::tokenize(text).value_or(std::vector<shell::Token>())) {
    if (token.kind != shell::Token::Kind::word || token.text.starts_with("PATH=")) break;
    if (words.empty() && token.text.contains("=")) continue;
    if (!token.literal) break;
    words.push_back(
        replace_all(replace_all(*token.literal, "@project@", project), "@home@", folders.home.string()));
  }
  return words;
}

struct Obstacle {
  std::string what;
  std::string advice;
  ProblemSubject subject;
};

ProblemSubject program_subject(const std::string& path) {
  return {abbreviate(path, 200), ProblemSubject::Kind::path};
}

std::optional<Obstacle> program_obstacle(const std::string& program, const LintMachine& machine) {
  const auto name = to_text(abbreviate(program, 200));
  if (!program.contains("/")) {
    if (machine.on_path(program)) return std::nullopt;
    return {{std::format("{} is not on the PATH", name), "Install it, or give its full path."}};
  }
  const auto file = machine.inspect(machine.folders.project / program);
  if (!file) return {{std::format("{} does not exist", name), "Correct the path."}};
  if (!file->executable) return {{std::format("{} is not executable", name), "Run chmod +x on it."}};
  if (!file->first_line.starts_with("#!")) return std::nullopt;
  if (file->first_line.ends_with('\r'))
    return {{std::format("the #! line of {} ends in a carriage return", name), "Save it with LF line ends."}};
  const auto words = split(trim(replace_all(file->first_line.substr(2), "\t", " ")), ' ');
  const bool through_env = words.size() == 2 && words[0].ends_with("/env") && !words[1].starts_with('-');
  if (words[0].empty() || (through_env ? machine.on_path(words[1]) : machine.inspect(words[0]).has_value()))
    return std::nullopt;
  return {
      {std::format("the interpreter of {} is not installed", name), "Install it, or correct the #! line."}};
}

void check_handler(Context& context, const Setting& place, const Handler& handler) {
  const auto& machine = context.machine;
  const auto cannot_start = [&](const Obstacle& obstacle) {
    context.report(Severity::warning, place, {"hook-cannot-start", obstacle.subject},
                   std::format("This hook cannot start: {}.", obstacle.what), obstacle.advice);
  };
  const auto words = leading_words(handler, machine.folders);
  if (words.empty() || (!handler.args && is_listed(shell_words, words[0]))) return;
  if (handler.args && words[0].contains(" ") && !machine.inspect(machine.folders.project / words[0])) {
    return cannot_start(
        {"with \"args\", all of \"command\" is taken as the program's name, and there is none such",
         "Move the arguments to \"args\".",
         {"args"}});
  }
  if (const auto obstacle = program_obstacle(words[0], machine))
    return cannot_start({obstacle->what, obstacle->advice, program_subject(words[0])});
  const bool runs_script = words.size() > 1 &&
                           is_listed(script_runners, std::filesystem::path(words[0]).filename().string()) &&
                           !words[1].starts_with('-') && std::filesystem::path(words[1]).has_extension();
  const auto& path = words[runs_script ? 1 : 0];
  if (runs_script && !machine.inspect(machine.folders.project / path)) {
    cannot_start({std::format("{} does not exist", to_text(abbreviate(path, 200))), "Correct the path.",
                  program_subject(path)});
  } else if (!path.starts_with('/') && (runs_script || path.contains("/"))) {
    context.report(Severity::note, place, "hook-relative-path",
                   "This hook stops working once the agent changes folder.",
                   "Start the path with ${CLAUDE_PROJECT_DIR}/.");
  }
}

}  // namespace

void check_hook_programs(Context& context, const Setting& file) {
  const auto hooks = as_written(file).find("/hooks");
  if (!hooks || !hooks->value->is_object() || !context.machine.inspect) return;
  constexpr std::string_view read_as = "/hooks/PreToolUse";
  // Every event starts its programs in the same way.
  for (const auto& [event, groups] : hooks->value->get_ref<const Json::object_t&>()) {
    for (const auto& handler : read_hooks(Json{{"PreToolUse", groups}}).handlers) {
      if (handler.type != "command" || handler.shell == "powershell") continue;
      const auto pointer =
          child_pointer("/hooks", event) + handler.pointer.substr(read_as.size()) + "/command";
      check_handler(context, {file.file, pointer}, handler);
    }
  }
}

void check_hook_switches(Context& context) {
  for (const auto& hooks : context.settings.all("/hooks")) {
    const auto off = hooks_switched_off(context.settings, hooks.scope());
    if (!off || hooks.value->empty()) continue;
    context.report(Severity::warning, hooks, "hooks-switched-off",
                   std::format("None of these hooks runs: {} at {} switches them off.", dotted(off->pointer),
                               off->where()),
                   "Remove that setting, or move the hooks to managed settings.");
  }
}

}  // namespace guardfuzz::lint
