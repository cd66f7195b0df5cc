// Hooks that are switched off, or whose program cannot start. Nothing is run, and no argument is shown.

#include <format>
#include <set>

#include "oracle/lint/context.hpp"
#include "oracle/paths.hpp"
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
Strings leading_words(const Handler& handler, const LintMachine& machine) {
  const auto& folders = machine.folders;
  const std::string project = folders.project.string();
  if (handler.args)
    return handler.argv({{"CLAUDE_PROJECT_DIR", project}, {"CLAUDE_PLUGIN_ROOT", machine.plugin_root}});
  // Stand-ins that need no quoting, so that the folders' own names cannot change how the text is cut.
  auto text = replace_all(" " + handler.command, " ~/", " @home@/");
  for (const auto* const name : {"${CLAUDE_PROJECT_DIR}", "$CLAUDE_PROJECT_DIR"})
    text = replace_all(text, name, "@project@");
  for (const auto* const name : {"${HOME}", "$HOME"}) text = replace_all(text, name, "@home@");
  for (const auto* const name : {"${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT"}) {
    if (!machine.plugin_root.empty()) text = replace_all(text, name, "@plugin@");
  }
  Strings words;
  // After "||" the writer has planned for a failure.
  if (text.contains("||")) return words;
  for (const auto& token : shell::tokenize(text).value_or(std::vector<shell::Token>())) {
    if (token.kind != shell::Token::Kind::word || token.text.starts_with("PATH=")) break;
    if (words.empty() && token.text.contains("=")) continue;
    if (!token.literal) break;
    words.push_back(
        replace_all(replace_all(replace_all(*token.literal, "@plugin@", machine.plugin_root.string()),
                                "@project@", project),
                    "@home@", folders.home.string()));
  }
  return words;
}

struct Obstacle {
  std::string what;
  std::string advice;
  ProblemSubject subject;
  bool is_absence = false;  // another machine may well have it
};

ProblemSubject program_subject(const std::string& path) {
  return {abbreviate(path, 200), ProblemSubject::Kind::path};
}

Obstacle missing_file(const std::string& path) {
  return {std::format("{} does not exist", to_text(abbreviate(path, 200))), "Correct the path.",
          program_subject(path), true};
}

std::optional<Obstacle> program_obstacle(const std::string& program, const LintMachine& machine) {
  const auto name = to_text(abbreviate(program, 200));
  const auto subject = program_subject(program);
  if (!program.contains("/")) {
    if (machine.on_path(program)) return std::nullopt;
    return {
        {std::format("{} is not on the PATH", name), "Install it, or give its full path.", subject, true}};
  }
  const auto file = machine.inspect(machine.folders.project / program);
  if (!file) return missing_file(program);
  if (!file->executable) return {{std::format("{} is not executable", name), "Run chmod +x on it.", subject}};
  const std::string first_line = file->text.substr(0, file->text.find('\n'));
  if (!first_line.starts_with("#!")) return std::nullopt;
  if (first_line.ends_with('\r'))
    return {{std::format("the #! line of {} ends in a carriage return", name), "Save it with LF line ends.",
             subject}};
  const auto words = split(trim(replace_all(first_line.substr(2), "\t", " ")), ' ');
  const bool through_env = words.size() == 2 && words[0].ends_with("/env") && !words[1].starts_with('-');
  if (words[0].empty() || (through_env ? machine.on_path(words[1]) : machine.inspect(words[0]).has_value()))
    return std::nullopt;
  return {{std::format("the interpreter of {} is not installed", name), "Install it, or correct the #! line.",
           subject, true}};
}

// The file that holds the hook's code, if its first words show one.
std::string script_of(const Strings& words) {
  const auto is_script = [](const std::string& word) {
    return !word.starts_with('-') && std::filesystem::path(word).has_extension();
  };
  const auto program = std::filesystem::path(words[0]).filename().string();
  if (words.size() > 1 && is_listed(script_runners, program) && is_script(words[1])) return words[1];
  return words[0].contains("/") ? words[0] : "";
}

class HookChecks {
 public:
  HookChecks(Context& context, const Setting& file)
      : context_(context), machine_(context.machine), file_(file) {}

  void check(const std::string& event, const Handler& handler, const std::string& pointer) {
    const auto at = [&](const std::string& place) { return HookPlace{{file_.file, place}, event}; };
    check_timeout(context_, at(pointer + "/timeout"), handler.timeout);
    if (pointer.ends_with("/hooks/0"))
      check_matcher(context_, at(pointer.substr(0, pointer.rfind("/hooks/")) + "/matcher"), handler.matcher);
    if (handler.type != "command" || handler.shell == "powershell") return;
    const HookPlace hook = at(pointer + "/command");
    check_variables(context_, hook, handler.command + " " + join(handler.args.value_or(Strings()), " "),
                    false);
    const auto words = leading_words(handler, machine_);
    if (words.empty() || (!handler.args && is_listed(shell_words, words[0]))) return;
    const std::string script = script_of(words);
    if (machine_.inspect) look_for(hook, words, script, handler.args.has_value());
    const bool runs_project_script =
        words.size() > 2 && words[1] == "run" && words[2].contains("/") && words[2].contains(".");
    const std::string& path = runs_project_script ? words[2] : script;
    if (path.empty() || path.starts_with('/') || path.starts_with('@')) return;
    context_.report(hook.guards() ? Severity::warning : Severity::note, hook.place,
                    added("hook-relative-path", path),
                    "This hook stops working once the agent changes folder.",
                    machine_.plugin_root.empty() ? "Start the path with ${CLAUDE_PROJECT_DIR}/."
                                                 : "Start the path with ${CLAUDE_PLUGIN_ROOT}/.");
  }

  // All that this machine lacks is one finding, since the file may be meant for another.
  void report_absences() {
    if (absences_.empty()) return;
    auto [hook, obstacle] = absences_.front();
    std::set<std::string> others;
    for (const auto& [other, each] : absences_) {
      if (other.guards()) hook.event = other.event;
      if (each.what != obstacle.what) others.insert(each.what);
    }
    if (absences_.size() > 1)
      obstacle.what += std::format(". Nor can {} here", counted(absences_.size() - 1, "other hook"));
    if (!others.empty()) obstacle.what += ": " + abbreviate(format_each(others, "{}", "; "), 600);
    obstacle.advice += " If the file is for other machines, use --portable.";
    report(hook, obstacle);
  }

 private:
  void report(const HookPlace& hook, const Obstacle& obstacle) {
    context_.report(hook.severity(), hook.place, {"hook-cannot-start", obstacle.subject},
                    std::format("This hook cannot start: {}.", obstacle.what), obstacle.advice);
  }

  void look_for(const HookPlace& hook, const Strings& words, const std::string& script, bool is_exec_form) {
    const auto& project = machine_.folders.project;
    if (is_exec_form && words[0].contains(" ") && !machine_.inspect(project / words[0])) {
      return report(
          hook, {"with \"args\", all of \"command\" is taken as the program's name, and there is none such",
                 "Move the arguments to \"args\".",
                 {"args"}});
    }
    auto obstacle = program_obstacle(words[0], machine_);
    const auto code = script.empty() ? std::nullopt : machine_.inspect(project / script);
    if (code) check_variables(context_, hook, code->text, true);
    if (!obstacle && !script.empty() && !code) obstacle = missing_file(script);
    if (!obstacle) return;
    // A script that comes with the settings file is missing on every machine.
    const auto& own_folder = machine_.plugin_root.empty() ? project / ".claude" : machine_.plugin_root;
    const bool comes_with_file =
        !code && obstacle->subject.text == script &&
        is_within(project / script, machine_.plugin_root.empty() ? project : own_folder) &&
        machine_.is_folder && machine_.is_folder(own_folder) && file_.scope() != Scope::managed;
    if (obstacle->is_absence && !comes_with_file && machine_.joins_absences)
      absences_.emplace_back(hook, *obstacle);
    else
      report(hook, *obstacle);
  }

  Context& context_;
  const LintMachine& machine_;
  const Setting& file_;
  std::vector<std::pair<HookPlace, Obstacle>> absences_;
};

}  // namespace

void check_hooks(Context& context, const Setting& file) {
  const auto hooks = as_written(file).find("/hooks");
  if (!hooks || !hooks->value->is_object()) return;
  constexpr std::string_view read_as = "/hooks/PreToolUse";
  HookChecks checks(context, file);
  // Every event has handlers of the same form.
  for (const auto& [event, groups] : hooks->value->get_ref<const Json::object_t&>()) {
    for (const auto& handler : read_hooks(Json{{"PreToolUse", groups}}).handlers)
      checks.check(event, handler, child_pointer("/hooks", event) + handler.pointer.substr(read_as.size()));
  }
  checks.report_absences();
}

void check_hook_switches(Context& context) {
  for (const auto& hooks : context.settings.all("/hooks")) {
    const auto off = hooks_switched_off(context.settings, hooks.scope());
    if (!off || hooks.value->empty()) continue;
    context.report(hooks.find("/PreToolUse") ? Severity::error : Severity::warning, hooks,
                   "hooks-switched-off",
                   std::format("None of these hooks runs: {} at {} switches them off.", dotted(off->pointer),
                               off->where()),
                   "Remove that setting, or move the hooks to managed settings.");
  }
}

}  // namespace guardfuzz::lint
