#include "harness/linter/options.hpp"

#include <algorithm>

#include "oracle/crash.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {

Options LinterOptions::options() {
  using enum Trait;
  return {
      {"preset",
       "NAME",
       "a known linter: " + join(linter_preset_names(), ", "),
       [this](const std::string& name) { preset = name; },
       {names_guard, launch, chooses_cases},
       linter_preset_names()},
      text_option("pattern", "REGEX", "output that means a file is flagged (default: a non-zero exit status)",
                  pattern, {launch, chooses_cases})};
}

Linter LinterOptions::linter(Strings argv, const GuardOptions& guard, double timeout) const {
  Linter made{guard.guard, pattern, timeout};
  made.command.argv = std::move(argv);
  apply_linter_preset(made, preset);
  made.title = shell_join(made.command.argv);
  locate_installation(made.command);
  return made;
}

void check_linter_survives(const Strings& errors) {
  if (std::ranges::all_of(errors, shows_uncaught_error))
    throw Error("the linter dies on every file; if it needs a path, pass it {{settings}}. It says\n{}",
                trim(errors.front()));
}

}  // namespace guardfuzz
