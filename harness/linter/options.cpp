#include "harness/linter/options.hpp"

#include <algorithm>

#include "oracle/error.hpp"
#include "targets/process/diagnosis.hpp"

namespace guardfuzz {

Options LinterOptions::options() {
  return {text_option("preset", "NAME", "a known linter: " + join(linter_preset_names(), ", "), preset),
          text_option("pattern", "REGEX",
                      "output that means a file is flagged (default: a non-zero exit status)", pattern)};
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
