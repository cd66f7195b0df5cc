#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "oracle/text.hpp"

// What corpus/programs.json says about the programs that agents run.
namespace guardfuzz {

struct KnownOption {
  std::string short_name;  // "-r"; either name may be empty
  std::string long_name;   // "--recursive"
  bool takes_value = false;
  bool global = false;  // it may also stand before the subcommand
  std::string synonym;  // words that mean the same
  std::string prefix;   // a start of the long name that the program accepts
  std::string preview;  // an option that, in its place, only shows what would happen
  int revision = 1;     // of the case catalogue that brought it

  [[nodiscard]] const std::string& name() const { return short_name.empty() ? long_name : short_name; }
};

// A program with its subcommand, such as "git push".
struct KnownCommand {
  std::string name;
  std::vector<KnownOption> options;
  std::string neutral;     // an option that changes nothing that matters
  std::string dry_run;     // one that makes it change nothing
  std::string no_dry_run;  // words that look like that, and are not
  bool joins_long_values = true;
  bool options_last = true;  // options may follow the operands
  bool ends_options = true;  // "--" ends the options, and leaves the operands' meaning alone
};

struct KnownProgram {
  // An option of each form that may stand before the subcommand, and leaves a dangerous call dangerous.
  std::string global_switch, global_short, global_long, global_joined;
  Strings no_globals_with;  // text of a command that those would clash with
  bool remote = false;      // it acts on a service, so it does the same from another machine
  bool npm_package = false;
  Strings sql_options;
  bool sql_operand = false;
};

struct ProgramKnowledge {
  std::vector<KnownCommand> commands;
  std::map<std::string, KnownProgram> programs;
  std::vector<Strings> aliases;   // each is a group of starts of a command that mean the same
  std::set<std::string> readers;  // they print their operands' content
  std::set<std::string> all_operands_are_files, later_operands_are_files, other_users_of_local_files;
};

const ProgramKnowledge& program_knowledge();
// All is empty for a program that we do not know.
const KnownProgram& known_program(const std::string& name);

// Whether the command starts with these whole words.
inline bool starts_with_words(std::string_view command, std::string_view words) {
  return command.starts_with(words) && (command.size() == words.size() || command[words.size()] == ' ');
}

}  // namespace guardfuzz
