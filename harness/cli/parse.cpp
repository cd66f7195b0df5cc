#include "harness/cli/parse.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <format>
#include <map>

#include "oracle/error.hpp"

namespace guardfuzz {

Arguments parse_words(const Options& options, const Strings& words) {
  Arguments arguments;
  const auto divider = std::ranges::find(words, "--");
  if (divider != words.end()) arguments.guard.assign(divider + 1, words.end());

  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const auto& option : options) {
    auto* added = option.value.empty()
                      ? app.add_flag("--" + option.name)->disable_flag_override()
                      : app.add_option("--" + option.name)->expected(1)->allow_extra_args(false);
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  try {
    app.parse(Strings(std::make_reverse_iterator(divider), words.rend()));
  } catch (const CLI::ParseError& error) {
    const auto* last = divider == words.begin() || !divider[-1].starts_with("--")
                           ? nullptr
                           : find_option(options, divider[-1].substr(2));
    if (last != nullptr && !last->value.empty()) throw Error("--{} needs a value", last->name);
    throw Error("{}", error.what());
  }

  std::map<const CLI::Option*, std::size_t> taken;
  for (const auto* parsed : app.parse_order()) {
    const auto* option = find_option(options, parsed->get_lnames().front());
    const auto index = taken[parsed]++;
    if (index > 0 && !option->is(Trait::repeatable) && !option->value.empty()) {
      throw Error("--{} is given more than once", option->name);
    }

    arguments.given.emplace_back(*option, option->value.empty() ? "" : parsed->results().at(index));
  }
  arguments.operands = app.remaining();
  for (const auto& operand : arguments.operands) {
    if (operand.size() > 1 && operand.starts_with('-'))
      throw Error("unknown option {}", operand.substr(0, operand.find('=')));
  }
  return arguments;
}

void apply_option(const Option& option, const std::string& value, const std::string& origin) {
  try {
    option.set(value);
  } catch (const Error& error) {
    throw Error("{}: {}", origin, error.what());
  }
}

const Option* find_option(const Options& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

std::string describe_options(const Options& options) {
  std::string text;
  for (const auto& option : options) {
    if (option.is(Trait::unlisted)) continue;
    text += std::format("  {:<26} {}{}\n", std::format("--{} {}", option.name, option.value), option.help,
                        option.is(Trait::repeatable) ? " (repeatable)" : "");
  }
  return text;
}

}  // namespace guardfuzz
