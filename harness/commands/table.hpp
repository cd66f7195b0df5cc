#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "harness/cli/configuration.hpp"
#include "harness/commands/commands.hpp"

namespace guardfuzz {

struct CommandEntry {
  std::string_view name;
  std::string_view usage;  // what follows the name
  std::string_view summary;
  // The words are the command's own, for one whose options depend on them.
  std::function<std::unique_ptr<Command>(const Strings& words)> make;

  enum class Takes { guard, operands, configuration };
  std::set<Takes> parts;
  Strings choices;  // of operands, for completion

  [[nodiscard]] bool takes(Takes part) const { return parts.contains(part); }
};

std::span<const CommandEntry> command_table();

// The command's options, with those for the configuration file if it reads one.
Options options_of(const CommandEntry& entry, Command& command, ConfigurationChoice& choice);

// The commands that `replay` and `generate` work for.
Strings target_names();
std::unique_ptr<TargetCommand> make_target_command(const std::string& name);

std::unique_ptr<Command> make_replay_command(const Strings& words);
std::unique_ptr<Command> make_generate_command(const Strings& words);

std::unique_ptr<Command> make_init_command();
std::unique_ptr<Command> make_discover_command();
std::unique_ptr<Command> make_import_command();
std::unique_ptr<Command> make_list_command();
std::unique_ptr<Command> make_merge_command();
std::unique_ptr<Command> make_completion_command();

// Runs guardfuzz with these arguments and returns its exit status.
int run_command_line(const Strings& words);

}  // namespace guardfuzz
