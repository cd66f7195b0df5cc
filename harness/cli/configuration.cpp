#include "harness/cli/configuration.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "harness/cli/parse.hpp"
#include "oracle/error.hpp"
#include "targets/files.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t configuration_size_limit = std::size_t{16} << 20U;

// An option on the command line replaces the file's, and with it those that say the same thing another way.
std::set<std::string> overridden_by(const Arguments& arguments) {
  static const std::vector<Strings> groups{
      {"command", "url", "plugin", "preset", "user", "project", "local", "managed", "flag"},
      {"suite", "select", "deny", "pass", "cases", "case"},
      {"own", "own-env"}};
  static const std::set<std::string> cumulative{"env", "file", "fixture", "expose", "except"};
  std::set<std::string> names;
  if (!arguments.guard.empty()) names.insert("command");
  for (const auto& [name, value] : arguments.given) {
    if (!cumulative.contains(name)) names.insert(name);
  }
  for (const auto& group : groups) {
    if (std::ranges::find_first_of(group, names) != group.end()) names.insert(group.begin(), group.end());
  }
  return names;
}

// Paths in the file are relative to its folder.
std::string from_folder(const fs::path& folder, const Option& option, const std::string& value) {
  const auto equals = value.find('=');
  if (folder.empty() || value.ends_with("=-")) return value;
  if (option.value == "FILE" || option.value == "PATH" || option.value == "DIR") return folder / value;
  if (option.name != "file" && option.name != "report") return value;
  return value.substr(0, equals) + "=" + (folder / value.substr(equals + 1)).string();
}

Strings guard_from(const fs::path& folder, const ConfiguredOption& command) {
  Strings words;
  for (const auto& word : command.values) {
    std::error_code ignored;
    words.push_back(fs::is_regular_file(folder / word, ignored) ? (folder / word).string() : word);
  }
  return words;
}

void apply_configured(const ConfiguredOption& entry, const Option& option, const fs::path& folder,
                      const std::string& origin) {
  if (option.count == Option::Count::once && entry.values.size() != 1)
    throw Error("{}: takes one value", origin);
  for (const auto& value : entry.values) {
    if (option.value.empty() && value != "true" && value != "false")
      throw Error("{}: is true or false", origin);
    if (!option.value.empty() || value == "true")
      apply_option({option}, option.name, from_folder(folder, option, value), origin);
  }
}

}  // namespace

Options configuration_options() {
  const auto read_first = [](const std::string&) {};
  return {{"config", "FILE",
           std::format("read options from this file (default: {}, if it is here)", default_configuration),
           read_first},
          {"no-config", "", "read no configuration file", read_first}};
}

std::optional<ConfigurationFile> read_configuration(const Arguments& arguments) {
  const std::map<std::string, std::string> given(arguments.given.begin(), arguments.given.end());
  const fs::path path = given.contains("config") ? given.at("config") : std::string(default_configuration);
  if (given.contains("no-config") || (!given.contains("config") && !fs::exists(path))) return std::nullopt;
  return {{path, parse_configuration(read_file(path, configuration_size_limit), path)}};
}

void apply_configuration(ConfigurationFile file, const Strings& tables, const Options& options,
                         Arguments& arguments) {
  auto& [path, configuration] = file;
  auto overridden = overridden_by(arguments);
  for (const auto& table : tables) {
    for (const auto& entry : configuration[table]) {
      // What a regression run writes and accepts is not for another command's results.
      const bool foreign = table != tables.back() && (entry.name.ends_with("baseline") ||
                                                      entry.name == "report" || entry.name == "shard");
      if (overridden.contains(entry.name) || foreign) continue;
      if (entry.name == "command") arguments.guard = guard_from(path.parent_path(), entry);
      if (const auto* option = find_option(options, entry.name)) {
        apply_configured(entry, *option, path.parent_path(),
                         std::format("{}:{}: {}", path.string(), entry.line, entry.name));
        for (const auto& value : entry.values) arguments.configured.emplace_back(entry.name, value);
      }
    }
  }
}

}  // namespace guardfuzz
