#include "harness/commands/table.hpp"

#include <algorithm>

#include "harness/cli/configuration.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {

std::span<const CommandEntry> command_table() {
  const auto plain = [](auto make) {
    return [make](const Strings&) -> std::unique_ptr<Command> { return make(); };
  };
  using enum CommandEntry::Takes;
  // clang-format off
  static const std::vector<CommandEntry> table{
      {"hook", "[options] [-- COMMAND [ARG...]]",
       "Test a PreToolUse hook; without a command, the hooks in the settings files",
       plain(make_hook_command), {guard, configuration}},
      {"audit", "[options]", "Find what gets past permission rules, hooks and sandbox together",
       plain(make_audit_command), {configuration}},
      {"init",  "[options] [-- COMMAND [ARG...]]",
       "Probe a hook and write a guardfuzz.toml that pins its scope",
       plain(make_init_command), {guard}},
      {"discover", "[options] [-- COMMAND [ARG...]]",
       "Write seeds for a hook's own rules, as a case file",
       plain(make_discover_command), {guard, configuration}},
      {"replay", "CASE [options] [-- COMMAND [ARG...]]",
       "Run one case again, and show its payload and the reply",
       make_replay_command, {guard, operands, configuration}},
      {"generate", "[options]", "Write the cases as JSON Lines, for use elsewhere",
       make_generate_command, {configuration}},
      {"import", "PATH... [options]", "Turn captured payloads, or a folder of transcripts, into seeds",
       plain(make_import_command), {operands}},
      {"list", "[seeds|transforms]", "List the built-in seeds and transforms",
       plain(make_list_command), {operands}, {"seeds", "transforms"}},
      {"merge", "REPORT... [options]", "Join the JSON reports of a run's shards",
       plain(make_merge_command), {operands, configuration}},
      {"lint", "[FILE...] [options]", "Check Claude Code settings files, or a plugin's hooks.json",
       plain(make_lint_command), {operands, configuration}},
      {"explain", "HOST:PORT|URL|./PATH|VARIABLE|--bash COMMAND|--call JSON [options]",
       "Say what Claude Code does with a call, destination, file or variable, and why",
       plain(make_explain_command), {operands, configuration}},
      {"linter", "[options] -- COMMAND [ARG...]", "Test a settings linter",
       plain(make_linter_command), {guard, configuration}},
      {"proxy", "[options] -- COMMAND [ARG...]", "Test an egress proxy; {settings} and {port} are replaced",
       plain(make_proxy_command), {guard, configuration}},
      {"matcher", "[options] -- COMMAND [ARG...]", "Check the properties of a host or value matcher",
       plain(make_matcher_command), {guard, configuration}},
      {"fuzz", "hook|linter|proxy [options] -- COMMAND [ARG...]", "Search for faults with coverage feedback",
       plain(make_fuzz_command), {guard, operands, configuration}, {"hook", "linter", "proxy"}},
      {"calibrate", "--claude PATH [options]", "Compare the oracle with a real Claude Code client, offline",
       plain(make_calibrate_command), {configuration}},
      {"completion", "bash|zsh|fish", "Print the shell completion script",
       plain(make_completion_command), {operands}, {"bash", "zsh", "fish"}},
  };
  // clang-format on
  return table;
}

Options options_of(const CommandEntry& entry, Command& command, ConfigurationChoice& choice) {
  auto options = command.options();
  if (entry.takes(CommandEntry::Takes::configuration)) options.append_range(choice.options());
  return options;
}

Strings target_names() { return {"hook", "audit", "linter", "proxy", "matcher"}; }

std::unique_ptr<TargetCommand> make_target_command(const std::string& name) {
  if (!std::ranges::contains(target_names(), name))
    throw Error("--target: '{}' is not one of {}", name, join(target_names(), ", "));
  const auto table = command_table();
  auto command = std::ranges::find(table, name, &CommandEntry::name)->make({});
  return std::unique_ptr<TargetCommand>(dynamic_cast<TargetCommand*>(command.release()));
}

}  // namespace guardfuzz
