#include "targets/linter/linter_target.hpp"

#include <algorithm>
#include <format>

#include "oracle/crash.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "oracle/lint/judge.hpp"
#include "oracle/settings/file.hpp"

namespace guardfuzz {
namespace linter_running {

// From the scratch home.
std::string place_of(Scope scope) {
  if (scope == Scope::flag) return "flag-settings.json";
  if (scope == Scope::managed) return fs::path(".managed") / managed_settings_name;
  return fs::path(scope == Scope::user ? "" : "project") /
         (scope == Scope::local ? local_settings_path : shared_settings_path);
}

class LinterRunner final : public Runner {
 public:
  explicit LinterRunner(const Linter& linter) : linter_(linter), sandbox_(linter.command.sandbox) {}

  Verdict run(const Case& test_case) override {
    const auto& input = std::get<SettingsInput>(test_case.input);
    auto files = input.files;
    for (const auto& [scope, text] : input.settings) files["~/" + place_of(scope)] = text;
    sandbox_.put(files);

    auto path = sandbox_.home() / place_of(input.scope);
    if (input.scope == Scope::managed && linter_.command.sandbox.isolated)
      path = managed_settings_folder / path.filename();
    auto launch = linter_.command.launch_in(sandbox_);
    for (auto& word : launch.argv)
      word = replace_all(replace_all(word, "{scope}", name_of(input.scope)), "{settings}", path.string());
    const auto seen = sandbox_.run(launch, {.timeout = Seconds(linter_.timeout)});
    using enum Observation::Ending;
    const auto& program = linter_.command.argv.front();
    if (seen.ending == not_started) throw Error("{}", start_failure(program, errno_text(seen.code)));
    // These are the statuses of a shell or of env that cannot run its program.
    if (seen.ending == exited && (seen.code == 126 || seen.code == 127))
      throw Error("{}", start_failure(program, excerpt(trim(seen.err), 400)));
    return judge_linter(test_case, seen, linter_.pattern, linter_.timeout);
  }

 private:
  const Linter& linter_;
  Sandbox sandbox_;
};

}  // namespace linter_running

bool Linter::mentions(std::string_view placeholder) const {
  return std::ranges::any_of(command.argv,
                             [&](const std::string& word) { return word.contains(placeholder); });
}

LinterTarget::LinterTarget(Linter linter) : linter_(std::move(linter)) {
  if (!js_group_count(linter_.pattern))
    throw Error("--pattern: '{}' is not a regular expression", linter_.pattern);
  auto& sandbox = linter_.command.sandbox;
  // The project's own settings must not stand beside the files under test.
  if (const auto folder = sandbox.links.extract(".claude")) {
    for (const auto& entry : entries_of(folder.mapped())) sandbox.links[".claude" / entry.filename()] = entry;
  }
  for (const auto* path : {shared_settings_path, local_settings_path}) sandbox.links.erase(path);
  if (sandbox.isolated) sandbox.links[managed_settings_folder] = "/home/user/.managed";
  const auto plain =
      linter_running::LinterRunner(linter_).run({.input = SettingsInput{{{Scope::project, "{}"}}}});
  if (const auto& seen = *process_of(plain.evidence); seen.code != 0 && shows_missing_code(seen.err))
    throw Error("the linter is not set up: on an empty settings file it says\n{}", trim(seen.err));
}

std::unique_ptr<Runner> LinterTarget::open() {
  return std::make_unique<linter_running::LinterRunner>(linter_);
}

}  // namespace guardfuzz
