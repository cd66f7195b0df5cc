#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cli/command.hpp"

namespace guardfuzz {

constexpr std::string_view default_configuration = "guardfuzz.toml";
// Its key for the words after "--".
constexpr std::string_view guard_key = "command";

// One key of a command's table, with its values written as the option of that name takes them.
struct ConfiguredOption {
  std::string name;
  Strings values;  // "true" or "false" for a switch
  std::size_t line = 1;
};

// The options by command.
using Configuration = std::map<std::string, std::vector<ConfiguredOption>>;

// Throws Error with `name`, the line and the cause.
Configuration parse_configuration(std::string_view text, const std::string& name);

// A TOML string.
std::string toml_quote(const std::string& text);

struct ConfigurationFile {
  std::filesystem::path path;
  Configuration tables;
};

// --config and --no-config.
struct ConfigurationChoice {
  std::string named;
  bool none = false;

  Options options();
  [[nodiscard]] std::optional<ConfigurationFile> read() const;
};

// Applies the file's `tables`, except for what the command line says itself. The last table is
// the command's own; of the others, it takes the options that it has.
void apply_configuration(ConfigurationFile file, const Strings& tables, const Options& options,
                         Arguments& arguments);

}  // namespace guardfuzz
