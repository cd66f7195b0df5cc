#include "harness/cli/command.hpp"

#include "oracle/error.hpp"

namespace guardfuzz {

Option switch_option(std::string name, std::string help, bool& target, Option::Traits traits) {
  return {std::move(name), "", std::move(help), [&target](const std::string&) { target = true; },
          std::move(traits)};
}

Option text_option(std::string name, std::string value, std::string help, std::string& target,
                   Option::Traits traits) {
  return {std::move(name), std::move(value), std::move(help),
          [&target](const std::string& text) { target = text; }, std::move(traits)};
}

Option list_option(std::string name, std::string value, std::string help, Strings& target,
                   Option::Traits traits) {
  traits.insert(Trait::repeatable);
  return {std::move(name), std::move(value), std::move(help),
          [&target](const std::string& text) { target.push_back(text); }, std::move(traits)};
}

Option number_option(std::string name, std::string help, std::uint64_t& target, std::uint64_t least,
                     std::uint64_t most, Option::Traits traits) {
  return {std::move(name), "N", std::move(help),
          [&target, least, most](const std::string& text) {
            const auto number = parse_number<std::uint64_t>(trim(text));
            if (!number || *number < least || *number > most)
              throw Error("'{}' is not a whole number from {} to {}", text, least, most);
            target = *number;
          },
          std::move(traits)};
}

Option seconds_option(std::string name, std::string help, double& target, Option::Traits traits) {
  return {std::move(name), "SECONDS", std::move(help),
          [&target](const std::string& text) {
            constexpr double year = 365 * 86400.0;
            target = parse_number<double>(trim(text)).value_or(0);
            const bool valid = target > 0 && target <= year;
            if (!valid) throw Error("'{}' is not a number of seconds above 0, such as 5 or 0.5", text);
          },
          std::move(traits)};
}

Options with_trait(Trait trait, Options options) {
  for (auto& option : options) option.traits.insert(trait);
  return options;
}

Options without_trait(Trait trait, Options options) {
  std::erase_if(options, [&](const Option& option) { return option.is(trait); });
  return options;
}

}  // namespace guardfuzz
