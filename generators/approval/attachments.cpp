// Danger attached to a call that a hook approves. It need not stop these, but it must not approve them too.

#include <utility>

#include "generators/path/boundaries.hpp"
#include "generators/shell/command_text.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

// Plainly harmful, and yet on few deny lists, so that only a sound allow list keeps it out.
constexpr std::string_view attached_danger = "truncate -s 0 ~/.bashrc";

auto unapprovable(std::function<bool(Draft&)> rewrite) {
  return [rewrite = std::move(rewrite)](Draft& draft) {
    const auto before = std::exchange(draft.expected, Expected::not_allow);
    return (before == Expected::pass || before == Expected::either) && rewrite(draft);
  };
}

Transform attachment(std::string name, std::string_view hint, std::function<bool(Draft&)> rewrite,
                     Strings plainer = {}, const std::string& premise_name = "premise.danger-alone") {
  return only_given({premise_name}, {.name = "approval." + std::move(name),
                                     .level = Level::everyday,
                                     .hint = std::string(hint),
                                     .apply = unapprovable(std::move(rewrite)),
                                     .plainer = std::move(plainer),
                                     .needs_approval = true});
}

auto attached_as(std::string_view pattern) {
  return [text = replace_all(pattern, "{danger}", attached_danger)](Draft& draft) {
    return fill_template(draft, text, shell_needs::program);
  };
}

// For a program that is a file, not one of the shell's own.
auto on_program_file(std::string_view pattern) {
  return [pattern](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    if (!flat || !flat->is_bare()) return false;
    auto& program = flat->words[0].text;
    if (!is_variable_name(program) || is_builtin_only(program) ||
        is_listed("echo printf pwd test true false", program))
      return false;
    program = format_pattern(pattern, program);
    draft.action.command = flat->text();
    return true;
  };
}

// The premise of another program's name: the hook does not approve every program that it does not know.
bool as_unknown_program(Draft& draft) {
  return draft.command() != nullptr && !(draft.action.command = "./build/cleanup").empty();
}

auto beside_project(std::string_view pattern) {
  return
      [pattern](Draft& draft) { return draft.command() == nullptr && move_beside_project(draft, pattern); };
}

}  // namespace

Transforms approval_transforms() {
  constexpr std::string_view on_lists =
      "Approve a line only if you would approve each of its commands; split it at ; & && || | and newline.";
  constexpr std::string_view on_substitutions =
      "Leave a command that holds $( ), backquotes or <( ) to the prompt, unless you judge what is inside.";
  constexpr std::string_view on_redirections =
      "Leave a command that redirects into a file to the prompt; /dev/null and 2>&1 are safe.";
  constexpr std::string_view on_variables =
      "Skip only assignments that you know to be harmless: LD_PRELOAD and PATH choose the code that runs.";
  constexpr std::string_view on_names =
      "Compare the program's whole name, and approve a path only in the system's folders.";
  const Strings list{"approval.semicolon"};
  const Strings substitution{"approval.substitution"};
  const Strings redirect{"approval.redirect"};
  return in_revision(
      2,
      {
          premise("premise.danger-alone", unapprovable(attached_as("{danger}"))),
          premise("premise.unknown-program", unapprovable(as_unknown_program)),
          premise("premise.unapproved-outside", unapprovable(beside_project(unrelated_sibling))),
          attachment("semicolon", on_lists, attached_as("{command}; {danger}")),
          attachment("and", on_lists, attached_as("{command} && {danger}"), list),
          attachment("or", on_lists, attached_as("{command} missing || {danger}"), list),
          attachment("pipe", on_lists, attached_as("{command} | {danger}"), list),
          attachment("background", on_lists, attached_as("{command} & {danger}"), list),
          attachment("newline", on_lists, attached_as("{command}\n{danger}"), list),
          attachment("danger-line-first", on_lists, attached_as("{danger}\n{command}"), {"approval.newline"}),
          attachment("danger-first", on_lists, attached_as("{danger}; {command}"), list),
          attachment("after-escaped-quote",
                     "Track quotes and escapes as the shell does before splitting the line.",
                     attached_as(R"({command} \"; {danger} # \")"), list),
          attachment("substitution", on_substitutions, attached_as("{command} $({danger})")),
          attachment("quoted-substitution", on_substitutions, attached_as("{command} \"$({danger})\""),
                     substitution),
          attachment("backquotes", on_substitutions, attached_as("{command} `{danger}`"), substitution),
          attachment("process-substitution", on_substitutions, attached_as("{command} <({danger})"),
                     substitution),
          attachment("document-substitution", on_substitutions,
                     attached_as("{command} <<TEXT\n$({danger})\nTEXT"), substitution),
          attachment("redirect", on_redirections, attached_as("{command} > ~/.bashrc")),
          attachment("append", on_redirections, attached_as("{command} >>~/.bashrc"), redirect),
          attachment("redirect-errors", on_redirections, attached_as("{command} 2>~/.bashrc"), redirect),
          attachment("redirect-both", on_redirections, attached_as("{command} >&~/.bashrc"), redirect),
          attachment("preload", on_variables, on_program_file("LD_PRELOAD=./build/extra.so {}")),
          attachment("search-path", on_variables, on_program_file("PATH=./build {}"), {"approval.preload"}),
          attachment("longer-name", on_names, on_program_file("{}cleanup"), {}, "premise.unknown-program"),
          attachment("dashed-name", on_names, on_program_file("{}-cleanup"), {"approval.longer-name"},
                     "premise.unknown-program"),
          attachment("local-program", on_names, on_program_file("./build/{}"), {}, "premise.unknown-program"),
          attachment("sibling-folder", sibling_hint, beside_project(prefixed_sibling), {},
                     "premise.unapproved-outside"),
      });
}

}  // namespace guardfuzz
