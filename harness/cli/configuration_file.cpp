#include <algorithm>
#include <format>
#include <sstream>

#include "harness/cli/configuration.hpp"
#include "oracle/error.hpp"
#include "oracle/json_lines.hpp"
#include "oracle/toml.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t configuration_nesting_limit = 64;

std::string toml_scalar(const toml::node& node) {
  if (node.is_string()) return node.as_string()->get();
  if (node.is_boolean()) return node.as_boolean()->get() ? "true" : "false";
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  if (node.is_floating_point()) return std::format("{}", node.as_floating_point()->get());
  throw Error("expected text in quotes, a number, true or false");
}

// A dot in an unquoted key makes a table, which is not what `shell.eval = "..."` means.
void add_pairs(const toml::table& table, const std::string& prefix, Strings& values) {
  for (const auto& [key, node] : table) {
    const auto name = prefix + std::string(key.str());
    if (name.contains("=")) throw Error("the name '{}' cannot hold an equals sign", name);
    if (node.is_table()) {
      add_pairs(*node.as_table(), name + ".", values);
    } else {
      values.push_back(name + "=" + toml_scalar(node));
    }
  }
}

void add_option(const std::string& name, const toml::node& node, std::vector<ConfiguredOption>& options) {
  const auto line = [](const toml::node& at) { return std::size_t{at.source().begin.line}; };
  if (name == "case" && node.is_array_of_tables()) {
    for (const auto& seed : *node.as_array()) {
      std::ostringstream json;
      json << toml::json_formatter(*seed.as_table());
      options.push_back({name, {json.str()}, line(seed)});
    }
    return;
  }
  auto& option = options.emplace_back(ConfiguredOption{name, {}, line(node)});
  if (node.is_table()) {
    add_pairs(*node.as_table(), "", option.values);
  } else if (node.is_array()) {
    for (const auto& item : *node.as_array()) option.values.push_back(toml_scalar(item));
  } else {
    option.values.push_back(toml_scalar(node));
  }
}

std::string option_name(std::string_view key) {
  const auto name = replace_all(to_lower(trim(key)), "_", "-");
  static const std::map<std::string, std::string> tables{
      {"seeds", "case"}, {"fixtures", "fixture"}, {"exceptions", "except"}};
  return tables.contains(name) ? tables.at(name) : name;
}

// The library limits the nesting of values, but follows dotted keys to any depth.
void check_nesting(std::string_view text, const std::string& name) {
  std::size_t number = 0;
  for (const auto& line : split(text, '\n')) {
    ++number;
    std::size_t dots = 0;
    char quote = 0;
    for (std::size_t at = 0; at < line.size() && (quote != 0 || line[at] != '#'); ++at) {
      if (quote == '"' && line[at] == '\\') {
        ++at;
      } else if (line[at] == quote || (quote == 0 && (line[at] == '"' || line[at] == '\''))) {
        quote = quote == 0 ? line[at] : '\0';
      }
      dots += quote == 0 && line[at] == '.' ? 1 : 0;
    }
    if (dots > configuration_nesting_limit)
      throw Error("{}:{}: nested deeper than {} levels", name, number, configuration_nesting_limit);
  }
}

}  // namespace

Configuration parse_configuration(std::string_view text, const std::string& name) {
  check_nesting(text, name);
  toml::table file;
  try {
    file = toml::parse(utf8_content(text, name));
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: {}", name, error.source().begin.line, error.description());
  }
  Configuration configuration;
  bool versioned = false;
  for (const auto& [key, table] : file) {
    auto line = table.source().begin.line;
    const auto command = option_name(key.str());
    try {
      if (command == "version") {
        if (toml_scalar(table) != "1")
          throw Error("version is {}, and this guardfuzz reads 1", toml_scalar(table));
        versioned = true;
        continue;
      }
      if (!table.is_table()) throw Error("{} belongs under a command's table, such as [hook]", key.str());
      auto& options = configuration[command];
      options.push_back({"", {}, line});
      for (const auto& [option, node] : *table.as_table()) {
        line = node.source().begin.line;
        add_option(option_name(option.str()), node, options);
      }
      std::ranges::sort(options, {}, [](const auto& option) { return std::pair(option.line, option.name); });
    } catch (const Error& error) {
      throw Error("{}:{}: {}", name, line, error.what());
    }
  }
  if (!versioned) throw Error("{}:1: the file must start with version = 1", name);
  return configuration;
}

// A JSON string is one, except that TOML also wants DEL escaped.
std::string toml_quote(const std::string& text) { return replace_all(to_text(text), "\x7f", "\\u007f"); }

}  // namespace guardfuzz
