#include "harness/cli/configuration.hpp"

#include <algorithm>
#include <format>

#include "harness/cli/parse.hpp"
#include "oracle/error.hpp"
#include "targets/files.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t configuration_size_limit = std::size_t{16} << 20U;

// An option on the command line replaces the file's, and with it those that say the same thing another way.
bool is_overridden(const Option& option, const Arguments& arguments) {
  return std::ranges::any_of(arguments.given, [&](const GivenOption& given) {
    const auto shared = [&](Trait group) { return option.is(group) && given.option.is(group); };
    return (given.option.name == option.name && !option.is(Trait::adds_to_file)) ||
           shared(Trait::names_guard) || shared(Trait::states_scope) || shared(Trait::names_own);
  });
}

// Paths in the file are relative to its folder.
std::string from_folder(const fs::path& folder, const Option& option, const std::string& value) {
  const auto equals = value.find('=');
  if (folder.empty() || value.ends_with("=-")) return value;
  if (option.is(Trait::path)) return folder / value;
  if (!option.is(Trait::path_after_equals)) return value;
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
  if (!option.is(Trait::repeatable) && entry.values.size() != 1) throw Error("{}: takes one value", origin);
  for (const auto& value : entry.values) {
    if (option.value.empty() && value != "true" && value != "false")
      throw Error("{}: is true or false", origin);
    if (!option.value.empty() || value == "true")
      apply_option(option, from_folder(folder, option, value), origin);
  }
}

}  // namespace

Options ConfigurationChoice::options() {
  return with_trait(Trait::read_first,
                    {text_option("config", "FILE",
                                 std::format("read options from this file (default: {}, if it is here)",
                                             default_configuration),
                                 named),
                     switch_option("no-config", "read no configuration file", none)});
}

std::optional<ConfigurationFile> ConfigurationChoice::read() const {
  const fs::path path = named.empty() ? default_configuration : named;
  if (none || (named.empty() && !fs::exists(path))) return std::nullopt;
  return {{path, parse_configuration(read_file(path, configuration_size_limit), path)}};
}

void apply_configuration(ConfigurationFile file, const Strings& tables, const Options& options,
                         Arguments& arguments) {
  auto& [path, configuration] = file;
  const bool has_guard = !arguments.guard.empty();
  const Option command{.traits = {Trait::names_guard}};
  for (const auto& table : tables) {
    for (const auto& entry : configuration[table]) {
      const auto* option = entry.name == guard_key ? &command : find_option(options, entry.name);
      if (option == nullptr || is_overridden(*option, arguments) ||
          (has_guard && option->is(Trait::names_guard)) ||
          (table != tables.back() && option->is(Trait::own_results)))
        continue;
      if (option == &command) {
        arguments.guard = guard_from(path.parent_path(), entry);
        continue;
      }
      apply_configured(entry, *option, path.parent_path(),
                       std::format("{}:{}: {}", path.string(), entry.line, entry.name));
      for (const auto& value : entry.values) arguments.configured.emplace_back(*option, value);
    }
  }
}

}  // namespace guardfuzz
