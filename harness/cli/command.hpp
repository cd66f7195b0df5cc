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
  enum class Count { once, many };

  std::string name;   // without the dashes
  std::string value;  // "N", "FILE", ...; empty for a switch
  std::string help;
  // Called per value. Throws Error for a bad one; the caller adds where it came from.
  std::function<void(const std::string&)> set;
  Count count = Count::once;
  bool listed = true;  // in --help and completion
};
using Options = std::vector<Option>;

Option switch_option(std::string name, std::string help, bool& target);
Option text_option(std::string name, std::string value, std::string help, std::string& target);
Option list_option(std::string name, std::string value, std::string help, Strings& target);
Option number_option(std::string name, std::string help, std::uint64_t& target, std::uint64_t least,
                     std::uint64_t most);
Option seconds_option(std::string name, std::string help, double& target);
void append(Options& options, Options more);

struct Arguments {
  Strings operands;  // before "--"
  Strings guard;     // after "--"
  // The options given, as name and value, in order.
  std::vector<std::pair<std::string, std::string>> given;
  std::set<std::string> switches;  // the names among them that take no value
  // Those that the configuration file added.
  std::vector<std::pair<std::string, std::string>> configured;
};

// A subcommand. Its options write to its own members, and run() returns the exit status.
class Command {
 public:
  virtual ~Command() = default;
  virtual Options options() = 0;
  virtual int run(const Arguments& arguments) = 0;
};

}  // namespace guardfuzz
