#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "oracle/text.hpp"

namespace guardfuzz {

// One option. The command line, the configuration file, --help and shell completion all read this table.
struct Option {
  enum class Trait {
    repeatable,
    unlisted,           // left out of --help and completion
    command_line_only,  // refused in the configuration file
    read_first,         // it chooses that file

    // What the value is.
    path,               // in the configuration file, it counts from that file's folder
    path_after_equals,  // the same for the part after "="
    free_text,          // it may hold an own value
    variable,           // NAME or NAME=VALUE
    single_seed,        // a replay needs only the one of its case

    // The command line replaces the file's value, and all that the file says with the same one of these
    // three.
    names_guard,
    states_scope,
    names_own,
    adds_to_file,  // or it replaces nothing

    // What it affects.
    chooses_cases,     // which cases there are, so shards must agree on it
    launch,            // how the guard is started, which `generate` ignores
    whole_run,         // a run and no single case, so a replay leaves it out
    search,            // the same for a search
    presentation,      // no verdict, so every repeated command leaves it out
    own_results,       // what this command writes or accepts, so one that borrows its options goes without
    needs_same_cases,  // it works only where every run has the same cases
  };
  using Traits = std::set<Trait>;

  std::string name;   // without the dashes
  std::string value;  // "N", "FILE", ...; empty for a switch
  std::string help;
  // Called per value. Throws Error for a bad one; the caller adds where it came from.
  std::function<void(const std::string&)> set;
  Traits traits;
  Strings choices;  // for completion

  [[nodiscard]] bool is(Trait trait) const { return traits.contains(trait); }
};
using Trait = Option::Trait;
using Options = std::vector<Option>;

Option switch_option(std::string name, std::string help, bool& target, Option::Traits traits = {});
Option text_option(std::string name, std::string value, std::string help, std::string& target,
                   Option::Traits traits = {});
Option list_option(std::string name, std::string value, std::string help, Strings& target,
                   Option::Traits traits = {});
Option number_option(std::string name, std::string help, std::uint64_t& target, std::uint64_t least,
                     std::uint64_t most, Option::Traits traits = {});
Option seconds_option(std::string name, std::string help, double& target, Option::Traits traits = {});
// Gives each of them this trait too.
Options with_trait(Trait trait, Options options);
Options without_trait(Trait trait, Options options);

// One value of an option, as it was given.
struct GivenOption {
  Option option;
  std::string value;
};

struct Arguments {
  Strings operands;                     // before "--"
  Strings guard;                        // after "--"
  std::vector<GivenOption> given;       // in order
  std::vector<GivenOption> configured;  // by the configuration file
};

// A subcommand. Its options write to its own members, and run() returns the exit status.
class Command {
 public:
  virtual ~Command() = default;
  virtual Options options() = 0;
  // Another command whose table in the configuration file applies too; empty if there is none.
  [[nodiscard]] virtual std::string borrowed_table(const Arguments& /*arguments*/) const { return ""; }
  virtual int run(const Arguments& arguments) = 0;
};

}  // namespace guardfuzz
