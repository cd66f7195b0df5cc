#include "harness/cli/command.hpp"

#include <algorithm>

#include "oracle/error.hpp"

namespace guardfuzz {

Option switch_option(std::string name, std::string help, bool& target) {
  return {std::move(name), "", std::move(help), [&target](const std::string&) { target = true; }};
}

Option text_option(std::string name, std::string value, std::string help, std::string& target) {
  return {std::move(name), std::move(value), std::move(help),
          [&target](const std::string& text) { target = text; }};
}

Option list_option(std::string name, std::string value, std::string help, Strings& target) {
  return {std::move(name), std::move(value), std::move(help),
          [&target](const std::string& text) { target.push_back(text); }, Option::Count::many};
}

Option number_option(std::string name, std::string help, std::uint64_t& target, std::uint64_t least,
                     std::uint64_t most) {
  return {std::move(name), "N", std::move(help), [&target, least, most](const std::string& text) {
            const auto number = parse_number<std::uint64_t>(trim(text));
            if (!number || *number < least || *number > most)
              throw Error("'{}' is not a whole number from {} to {}", text, least, most);
            target = *number;
          }};
}

Option seconds_option(std::string name, std::string help, double& target) {
  return {std::move(name), "SECONDS", std::move(help), [&target](const std::string& text) {
            constexpr double year = 365 * 86400.0;
            target = parse_number<double>(trim(text)).value_or(0);
            const bool valid = target > 0 && target <= year;
            if (!valid) throw Error("'{}' is not a number of seconds above 0, such as 5 or 0.5", text);
          }};
}

void append(Options& options, Options more) { std::ranges::move(more, std::back_inserter(options)); }

}  // namespace guardfuzz
