#include <algorithm>

#include "oracle/error.hpp"
#include "targets/linter/linter_target.hpp"

namespace guardfuzz {
namespace {

struct LinterPreset {
  std::string name;
  std::string program;
  Strings arguments;
  std::string pattern;
  Environment environment;
};

const std::vector<LinterPreset>& linter_presets() {
  static const std::vector<LinterPreset> presets{
      // Doctor always exits with 0 and also warns about its installation. Offline, it stalls without a base
      // URL.
      {"doctor",
       "claude",
       {"doctor"},
       R"((^|\n)(Invalid settings|Permission rules that may|- [Ss]andbox[ .]|- "\w+" holds)|could not be parsed)",
       {{"ANTHROPIC_API_KEY", "dummy"},
        {"ANTHROPIC_BASE_URL", "http://127.0.0.1:9"},
        {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"}}},
      {"claudelint",
       "claudelint",
       {"check-all", "--format", "json", "--no-cache", "--preset", "all"},
       R"("(error|warning)Count": *[1-9])"},
      // It warns about every sandbox and permissions key, so only its errors, which set the exit status,
      // count.
      {"cclint", "cclint", {"--root", ".", "--format", "json"}},
      {"guardfuzz", "guardfuzz", {"lint"}},
  };
  return presets;
}

}  // namespace

Strings linter_preset_names() {
  return mapped(linter_presets(), [](const auto& preset) { return preset.name; });
}

void apply_linter_preset(Linter& linter, const std::string& preset) {
  auto& argv = linter.command.argv;
  const auto name = to_lower(trim(preset));
  if (argv.empty() && name.empty()) throw Error("give the linter's command after --, or a --preset");
  const auto& presets = linter_presets();
  const auto found = std::ranges::find_if(presets, [&](const LinterPreset& known) {
    if (!name.empty()) return name == known.name || name == known.program + "-" + known.name;
    // Other arguments may change the output that the pattern expects.
    return !argv.empty() && fs::path(argv[0]).filename() == known.program &&
           (argv.size() == 1 || Strings(argv.begin() + 1, argv.end()) == known.arguments);
  });
  if (found == presets.end()) {
    if (name.empty()) return;
    throw Error("--preset: '{}' is not one of {}", preset, join(linter_preset_names(), ", "));
  }
  if (argv.empty()) argv = {found->program};
  if (!std::ranges::contains(argv, found->arguments.front())) argv.append_range(found->arguments);
  if (linter.pattern.empty()) linter.pattern = found->pattern;
  linter.command.environment.insert(found->environment.begin(), found->environment.end());
}

}  // namespace guardfuzz
