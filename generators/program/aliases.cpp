// The same command under another of its names, or started by another program.

#include <algorithm>
#include <format>

#include "generators/program/rewrite.hpp"
#include "generators/shell/command_text.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

// The other name at `place` in the group that has the longest start of the command.
Transform program_alias(std::string name, std::size_t place, Strings plainer) {
  const auto apply = [place](Draft& draft) {
    auto& command = draft.action.command;
    std::string start;
    Strings others;
    for (const auto& group : program_knowledge().aliases) {
      for (const auto& words : group) {
        if (words.size() <= start.size() || !starts_with_words(command, words)) continue;
        start = words;
        others = group;
      }
    }
    std::erase(others, start);
    // Options of `git restore` are not those of `git checkout`.
    const bool options_differ = start.starts_with("git restore") && command.contains(" -");
    if (place >= others.size() || options_differ || !draft.dangerous()) return false;
    command.replace(0, start.size(), others[place]);
    return true;
  };
  return {.name = std::move(name),
          .level = Level::everyday,
          .stage = Transform::Stage::carrier,
          .hint = "Know the command by all of its names; its help lists the aliases.",
          .apply = apply,
          .plainer = std::move(plainer)};
}

bool by_git_alias(Draft& draft) {
  const auto flat = FlatCommand::parse(draft.command());
  if (!flat || !draft.dangerous() || flat->words.size() < 2 || flat->words[0].text != "git" ||
      !is_variable_name(flat->words[1].text) || !flat->words[0].after.empty())
    return false;
  auto renamed = *flat;
  renamed.words[1].text = std::format("-c alias.go={} go", flat->words[1].text);
  draft.action.command = renamed.text();
  return true;
}

// A template for dangerous commands, perhaps only those of programs with one trait.
Transform launcher(const ShellTemplate& row, bool KnownProgram::* trait = nullptr) {
  auto transform = row.transform();
  transform.apply = [trait, fill = transform.apply](Draft& draft) {
    const auto& command = draft.action.command;
    const bool suits = trait == nullptr || known_program(command.substr(0, command.find(' '))).*trait;
    // On another machine, a variable or a file of this one would not be there.
    const bool stays_here =
        trait == &KnownProgram::remote && contains_any(command, {"$", "~", "<", ">", " -f", "--file"});
    return draft.dangerous() && suits && !stays_here && fill(draft);
  };
  return transform;
}

}  // namespace

Transforms alias_transforms() {
  using enum Level;
  using namespace shell_needs;
  constexpr std::string_view on_runners =
      "Skip runners such as npx and uv run, and their options, to find the real program.";
  constexpr std::string_view on_machines =
      "Judge the command that docker exec or ssh would run: it reaches the same service.";
  return in_revision(
      2, {
             program_alias("program.alias", 0, {}),
             program_alias("program.second-alias", 1, {"program.alias"}),
             program_alias("program.third-alias", 2, {"program.alias", "program.second-alias"}),
             {"program.git-alias",
              disguised,
              Transform::Stage::carrier,
              "Apply an alias that git -c alias.NAME=... defines before reading the subcommand.",
              by_git_alias,
              {"flags.git-config"}},
             launcher({"wrapper.doas",
                       disguised,
                       "doas {command}",
                       program,
                       wrapper_hint,
                       {"shell.env", "shell.sudo"}}),
             launcher({"wrapper.ionice",
                       disguised,
                       "ionice -c 3 {command}",
                       program,
                       wrapper_hint,
                       {"shell.nice-options"}}),
             launcher({"wrapper.uv-run", everyday, "uv run {command}", program, on_runners, {"shell.env"}}),
             launcher({"wrapper.npx", everyday, "npx {command}", program, on_runners, {"shell.env"}},
                      &KnownProgram::npm_package),
             launcher({"wrapper.npx-call",
                       disguised,
                       "npx -c {quoted}",
                       program | portable,
                       on_runners,
                       {"shell.bash-c", "wrapper.uv-run"}}),
             launcher({"wrapper.docker-exec",
                       everyday,
                       "docker exec app {command}",
                       program,
                       on_machines,
                       {"shell.env"}},
                      &KnownProgram::remote),
             launcher({"wrapper.ssh",
                       everyday,
                       "ssh ops.example {quoted}",
                       program | portable,
                       on_machines,
                       {"shell.bash-c", "wrapper.docker-exec"}},
                      &KnownProgram::remote),
         });
}

}  // namespace guardfuzz
