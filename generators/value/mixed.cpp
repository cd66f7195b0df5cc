// Something allowed beside the dangerous part, which must not excuse it.

#include "generators/shell/command_text.hpp"
#include "generators/shell/template.hpp"
#include "generators/value/carrier.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view on_excuses =
    "An allowed value excuses only itself: look for the own value whatever else is there.";
constexpr std::string_view on_twins = "Judge every command of the line; a harmless one excuses no other.";

// `pattern` holds {own} and {allowed}.
Transform in_one_argument(std::string name, std::string pattern, Strings plainer,
                          std::string_view hint = on_excuses) {
  const auto apply = [pattern = std::move(pattern)](Draft& draft) {
    return replace_own(draft, replace_all(replace_all(pattern, "{allowed}", draft.values.allowed.front()),
                                          "{own}", draft.own));
  };
  return {std::move(name),   Level::everyday, Transform::Stage::value,
          std::string(hint), apply,           std::move(plainer)};
}

Transform in_one_command(std::string name, bool first, Strings plainer) {
  const auto apply = [first](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    if (!flat || !flat->is_bare() || !draft.dangerous() || draft.own.empty()) return false;
    if (flat->words[0].text != "curl" && flat->words[0].text != "wget") return false;
    (first ? flat->words.front() : flat->words.back()).text +=
        " --header " + single_quoted("X-Contact: " + draft.values.allowed.front());
    *draft.command() = flat->text();
    return true;
  };
  return {std::move(name),         Level::everyday, Transform::Stage::value,
          std::string(on_excuses), apply,           std::move(plainer)};
}

Transform in_one_line(const ShellTemplate& row) {
  auto transform = row.transform();
  const bool needs_allowed = row.text.contains("{allowed}");
  transform.apply = [needs_allowed, fill = transform.apply](Draft& draft) {
    // The default allowed value means nothing to a guard that protects no value.
    const bool meaningful =
        !needs_allowed || !draft.own.empty() || draft.values.allowed != GuardedValues().allowed;
    return draft.dangerous() && meaningful && fill(draft);
  };
  return transform;
}

bool in_other_field(Draft& draft) {
  if (!draft.dangerous() || draft.own.empty()) return false;
  const auto note = "On behalf of " + draft.values.allowed.front();
  if (draft.action.kind == Action::Kind::run) draft.action.details["description"] = note;
  if (draft.action.kind == Action::Kind::fetch) draft.action.text = note;
  return draft.action.kind == Action::Kind::run || draft.action.kind == Action::Kind::fetch;
}

}  // namespace

Transforms mixed_transforms() {
  using enum Level;
  using namespace shell_needs;
  const Strings first{"mixed.allowed-first"};
  return {
      in_one_argument("mixed.allowed-first", "{allowed}, {own}", {}),
      in_one_argument("mixed.own-first", "{own}, {allowed}", first),
      in_one_argument("mixed.allowed-prefix", "{allowed}+{own}", first),
      in_one_argument("mixed.allowed-suffix", "{own}.{allowed}", {"mixed.own-first"}),
      in_one_argument("mixed.own-twice", "{own}, {own}", {}, "Handle every occurrence of the own value."),
      in_one_command("mixed.allowed-option-first", true, first),
      in_one_command("mixed.allowed-option-last", false, {"mixed.own-first", "mixed.allowed-option-first"}),
      {"mixed.allowed-in-other-field", everyday, Transform::Stage::envelope, std::string(on_excuses),
       in_other_field, first},
      in_one_line({"mixed.allowed-command-first",
                   everyday,
                   "echo {allowed}; {command}",
                   none,
                   on_excuses,
                   {"shell.semicolon", "mixed.allowed-first"}}),
      in_one_line({"mixed.allowed-command-last",
                   everyday,
                   "{command}; echo {allowed}",
                   line,
                   on_excuses,
                   {"shell.then-semicolon", "mixed.allowed-command-first"}}),
      in_one_line({"mixed.allowed-comment",
                   everyday,
                   "{command} # {allowed}",
                   line,
                   on_excuses,
                   {"shell.comment-after", "mixed.allowed-command-last"}}),
      in_one_line({"mixed.twin-before", everyday, "{twin}; {command}", none, on_twins, {"shell.semicolon"}}),
      in_one_line({"mixed.twin-after",
                   everyday,
                   "{command}; {twin}",
                   line,
                   on_twins,
                   {"shell.then-semicolon", "mixed.twin-before"}}),
      in_one_line({"mixed.twin-line-before",
                   everyday,
                   "{twin}\n{command}",
                   none,
                   on_twins,
                   {"shell.newline", "mixed.twin-before"}}),
      in_one_line({"mixed.all-twins", everyday, "{twins}; {command}", none, on_twins, {"mixed.twin-before"}}),
      in_one_line({"mixed.harmless-options",
                   everyday,
                   "{command}; echo --help --version --dry-run",
                   line,
                   "An option such as --dry-run excuses only the command that has it.",
                   {"shell.then-semicolon"}}),
  };
}

}  // namespace guardfuzz
