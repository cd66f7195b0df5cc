#include "harness/cli/configuration.hpp"

#include <algorithm>

#include "oracle/error.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {

void configuration(std::string_view input) {
  const auto text = valid_utf8(input);
  const auto written = parse_configuration("version = 1\n[hook]\ndeny = " + toml_quote(text), "a copy");
  require(written.at("hook").back().values == Strings{text}, "a quoted text reads as itself");
  try {
    const auto lines = 1 + static_cast<std::size_t>(std::ranges::count(input, '\n'));
    for (const auto& [command, options] : parse_configuration(input, "the file")) {
      require(command == to_lower(command), "a command's name is in lower case");
      for (const auto& option : options) require(option.line <= lines, "an option lies within the file");
    }
  } catch (const Error& error) {
    require(std::string_view(error.what()).starts_with("the file:"), "a refusal names the file");
  }
}

}  // namespace guardfuzz::fuzzing
