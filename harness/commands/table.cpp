#include "harness/commands/table.hpp"

#include <algorithm>

#include "harness/cli/configuration.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {

std::span<const CommandEntry> command_table() {
  const auto plain = [](auto make) {
    return [make](const Strings&) -> std::unique_ptr<Command> { return make(); };
  };
  static const std::vector<CommandEntry> table{
      {"hook", "[options] [-- COMMAND [ARG...]]",
       "Test a PreToolUse hook; without a command, the hooks in the settings files",
       plain(make_hook_command)},
      {"init", "[options] [-- COMMAND [ARG...]]",
       "Probe a hook and write a guardfuzz.toml that pins its scope", plain(make_init_command)},
      {"replay", "CASE [options] [-- COMMAND [ARG...]]",
       "Run one case again, and show its payload and the reply", make_replay_command},
      {"generate", "[options]", "Write the cases as JSON Lines, for use elsewhere", make_generate_command},
      {"import", "FILE... [options]", "Turn captured PreToolUse payloads into seeds",
       plain(make_import_command)},
      {"list", "[seeds|transforms]", "List the built-in seeds and transforms", plain(make_list_command)},
      {"merge", "REPORT... [options]", "Join the JSON reports of a run's shards", plain(make_merge_command)},
      {"lint", "[options]", "Check Claude Code settings files", plain(make_lint_command)},
      {"explain", "HOST:PORT|URL|./PATH|VARIABLE [options]",
       "Say what the sandbox does with a destination, file or variable, and why",
       plain(make_explain_command)},
      {"linter", "[options] -- COMMAND [ARG...]", "Test a settings linter", plain(make_linter_command)},
      {"proxy", "[options] -- COMMAND [ARG...]", "Test an egress proxy; {settings} and {port} are replaced",
       plain(make_proxy_command)},
      {"matcher", "[options] -- COMMAND [ARG...]", "Check the properties of a host or value matcher",
       plain(make_matcher_command)},
      {"fuzz", "hook|linter|proxy [options] -- COMMAND [ARG...]", "Search for faults with coverage feedback",
       plain(make_fuzz_command)},
      {"calibrate", "--claude PATH [options]", "Compare the oracle with a real Claude Code client, offline",
       plain(make_calibrate_command)},
      {"completion", "bash|zsh|fish", "Print the shell completion script", plain(make_completion_command)},
  };
  return table;
}

namespace {

std::string target_named_in(const Strings& words) {
  std::string name = "hook";
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == "--target" && i + 1 < words.size()) name = words[i + 1];
    if (words[i].starts_with("--target=")) name = words[i].substr(words[i].find('=') + 1);
  }
  return name;
}

}  // namespace

Strings configuration_tables(std::string_view command, const Strings& words, const Strings& operands) {
  if (command == "init" || command == "import" || command == "list" || command == "completion") return {};
  if (command == "replay" || command == "generate") return {target_named_in(words), std::string(command)};
  if (command == "fuzz" && !operands.empty()) return {to_lower(operands[0]), "fuzz"};
  return {std::string(command)};
}

Options options_of(const CommandEntry& entry, Command& command) {
  auto options = command.options();
  if (!configuration_tables(entry.name, {}, {}).empty()) append(options, configuration_options());
  return options;
}

std::unique_ptr<TargetCommand> make_target_command(const Strings& words) {
  const auto name = target_named_in(words);
  Strings kinds;
  for (const auto& entry : command_table()) {
    if (entry.name == "replay" || entry.name == "generate") continue;
    auto command = entry.make({});
    if (dynamic_cast<TargetCommand*>(command.get()) == nullptr) continue;
    if (entry.name == name)
      return std::unique_ptr<TargetCommand>(dynamic_cast<TargetCommand*>(command.release()));
    kinds.emplace_back(entry.name);
  }
  throw Error("--target: '{}' is not one of {}", name, join(kinds, ", "));
}

}  // namespace guardfuzz
