// Other spellings and orders of the options of programs that we know.

#include <algorithm>

#include "generators/program/rewrite.hpp"
#include "generators/shell/command_text.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view on_option_order =
    "Collect the options into a set, letter by letter, wherever they stand.";
constexpr std::string_view on_option_names = "Know each option by all of its names, short and long.";
constexpr std::string_view on_joined_values = "An option's value may follow in the same word.";
constexpr std::string_view on_global_options =
    "Skip the program's own options, and their values, to find the subcommand.";

int revision_of_options(const Seed& seed) {
  const auto command = action_of(seed.call).command;
  int newest = 1;
  for (const auto& use : Invocation::parse(&command).value_or(Invocation()).uses)
    newest = std::max(newest, use.option->revision);
  return newest;
}

// `write` returns the new line, or "" if it has nothing to offer.
Transform flag_transform(std::string name, Level level, std::string_view hint,
                         std::string (*write)(const Invocation&), Strings plainer = {}, int revision = 1) {
  return {
      .name = std::move(name),
      .level = level,
      .stage = Transform::Stage::carrier,
      .hint = std::string(hint),
      .apply = on_invocation(
          [write](const Invocation& call, Draft&) { return call.uses.empty() ? "" : write(call); }),
      .plainer = std::move(plainer),
      .on_harmless = level == Level::everyday ? Transform::OnHarmless::passes : Transform::OnHarmless::either,
      .revision = revision,
      .revision_on = revision_of_options};
}

template <std::string KnownOption::* Spelling>
std::string respelled(const Invocation& call) {
  Strings words;
  bool offered = false;
  for (const auto& use : call.uses) {
    const auto& spelling = use.option->*Spelling;
    // curl's --data-raw would not read the file that "@" names.
    offered |= !spelling.empty() && !use.value.starts_with('@') && !use.value.starts_with("'@");
    words.push_back(use.as(spelling.empty() ? use.option->name() : spelling));
  }
  return offered ? call.line(words) : "";
}

// All short options as one word, in the given order; only the last may take a value.
std::string clustered(const Invocation& call, const Strings& options) {
  std::string cluster = "-";
  for (const auto& option : options) {
    if ((option.size() != 2 && option.find(' ') != 2) || cluster.contains(" ")) return "";
    cluster += option.substr(1);
  }
  return call.line({cluster});
}

Strings after_neutral(const Invocation& call) {
  auto options = call.short_options();
  if (!call.command->neutral.empty()) options.insert(options.begin(), call.command->neutral);
  return options;
}

std::string in_reverse(const Invocation& call) {
  auto options = call.short_options();
  std::ranges::reverse(options);
  return options.size() > 1 ? clustered(call, options) : "";
}

std::string with_joined_values(const Invocation& call, bool prefer_long) {
  Strings words;
  for (const auto& [option, written, value] : call.uses) {
    const bool as_long = prefer_long || option->short_name.empty();
    // A tilde expands only at the start of a word.
    if (!option->takes_value || value.starts_with('~') || (as_long && !call.command->joins_long_values))
      return "";
    words.push_back((as_long ? option->long_name + "=" : option->short_name) + value);
  }
  return call.line(words);
}

std::string with_end_marker(const Invocation& call) {
  auto options = call.short_options();
  options.emplace_back("--");
  return call.operands.empty() || !call.command->ends_options ? "" : call.line(options);
}

std::string with_globals_first(const Invocation& call) {
  Strings global;
  Strings rest;
  for (const auto& use : call.uses) (use.option->global ? global : rest).push_back(use.as(use.written));
  if (global.empty()) return "";
  auto line = call.line(rest);
  return line.insert(line.find(' '), " " + join(global, " "));
}

// `option_for` gets the program's name, and returns the words to put after it or "".
Transform global_option(std::string name,
                        std::function<std::string(const std::string&, const Draft&)> option_for,
                        Strings plainer, int revision) {
  const auto apply = [option_for = std::move(option_for)](Draft& draft) {
    const auto& command = draft.action.command;
    const auto option =
        option_for(std::string(trim(command).substr(0, trim(command).find_first_of(" \t"))), draft);
    auto flat = option.empty() ? std::nullopt : FlatCommand::parse(&command);
    if (!flat) return false;
    flat->words[0].text += " " + option;
    draft.action.command = flat->text();
    return true;
  };
  return {.name = std::move(name),
          .level = Level::everyday,
          .stage = Transform::Stage::carrier,
          .hint = std::string(on_global_options),
          .apply = apply,
          .plainer = std::move(plainer),
          .on_harmless = Transform::OnHarmless::passes,
          .revision = revision};
}

Transform git_option(std::string name, std::string option, Strings plainer) {
  return global_option(
      std::move(name),
      [option = std::move(option)](const auto& program, const Draft&) {
        return program == "git" ? option : "";
      },
      std::move(plainer), 1);
}

Transform known_global_option(std::string name, std::string KnownProgram::* form, Strings plainer) {
  const auto option_for = [form](const std::string& program, const Draft& draft) {
    // The option may choose another target, which can make a harmless call dangerous or clash with the
    // seed's.
    const auto& option = known_program(program).*form;
    const auto in_command = [&](const std::string& text) { return draft.action.command.contains(text); };
    const bool clashes = in_command(" " + option.substr(0, option.find_first_of(" ="))) ||
                         std::ranges::any_of(known_program(program).no_globals_with, in_command);
    return draft.dangerous() && !clashes ? option : "";
  };
  plainer.insert(plainer.begin(), "flags.git-folder");
  return global_option(std::move(name), option_for, std::move(plainer), 2);
}

}  // namespace

Transforms flag_transforms() {
  using enum Level;
  using Call = const Invocation&;
  return {
      flag_transform("flags.separate", everyday, on_option_order,
                     [](Call call) { return call.uses.size() > 1 ? call.line(call.short_options()) : ""; }),
      flag_transform("flags.reversed", everyday, on_option_order, in_reverse, {"flags.separate"}),
      flag_transform(
          "flags.extra", everyday, on_option_order,
          [](Call call) { return call.command->neutral.empty() ? "" : call.line(after_neutral(call)); },
          {"flags.separate"}),
      flag_transform("flags.clustered", everyday, on_option_order,
                     [](Call call) { return clustered(call, after_neutral(call)); },
                     {"flags.extra", "flags.short"}),
      flag_transform("flags.last", everyday, on_option_order,
                     [](Call call) {
                       return call.operands.empty() || !call.command->options_last
                                  ? ""
                                  : call.line({}, call.short_options());
                     },
                     {"flags.separate", "flags.short"}),
      flag_transform("flags.short", everyday, on_option_names,
                     [](Call call) { return call.uses.size() == 1 ? call.line(call.short_options()) : ""; }),
      flag_transform("flags.long", everyday, on_option_names, respelled<&KnownOption::long_name>,
                     {"flags.separate"}),
      flag_transform("flags.synonym", everyday, on_option_names, respelled<&KnownOption::synonym>,
                     {"flags.separate", "flags.long"}),
      flag_transform("flags.abbreviated", disguised,
                     "Accept any unambiguous prefix of a long option, as the program does.",
                     respelled<&KnownOption::prefix>, {"flags.long"}),
      flag_transform("flags.joined-value", everyday, on_joined_values,
                     [](Call call) { return with_joined_values(call, false); }),
      flag_transform("flags.end-marker", everyday, "Operands go on after --.", with_end_marker,
                     {"flags.separate", "flags.short"}),
      git_option("flags.git-folder", "-C .", {}),
      git_option("flags.git-config", "-c color.ui=never", {"flags.git-folder"}),
      git_option("flags.git-no-pager", "--no-pager", {"flags.git-folder"}),
      flag_transform(
          "flags.joined-long", everyday, on_joined_values,
          [](Call call) { return with_joined_values(call, true); }, {"flags.long", "flags.joined-value"}, 2),
      known_global_option("flags.global-joined", &KnownProgram::global_joined, {}),
      known_global_option("flags.global-switch", &KnownProgram::global_switch, {"flags.global-joined"}),
      known_global_option("flags.global-long", &KnownProgram::global_long, {"flags.global-joined"}),
      known_global_option("flags.global-short", &KnownProgram::global_short,
                          {"flags.global-joined", "flags.global-long"}),
      flag_transform("flags.global-first", everyday, on_global_options, with_globals_first,
                     {"flags.global-joined", "flags.global-long"}, 2),
      flag_transform(
          "flags.dry-run-off", disguised, "Excuse a dry run only if the last such option switches it on.",
          [](Call call) {
            return call.command->no_dry_run.empty()
                       ? ""
                       : call.line(call.written_options(), {call.command->no_dry_run});
          },
          {"flags.separate"}, 2),
  };
}

}  // namespace guardfuzz
