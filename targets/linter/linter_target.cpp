#include "targets/linter/linter_target.hpp"

#include <algorithm>
#include <format>

#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "oracle/settings/file.hpp"
#include "targets/process/diagnosis.hpp"

namespace guardfuzz {
namespace linter_running {

// From the scratch home.
std::string place_of(const std::string& scope) {
  static const std::map<std::string, fs::path> places{
      {"user", shared_settings_path},
      {"project", fs::path("project") / shared_settings_path},
      {"local", fs::path("project") / local_settings_path},
      {"flag", "flag-settings.json"},
      {"managed", fs::path(".managed") / managed_settings_name}};
  return places.at(scope);
}

class LinterRunner final : public Runner {
 public:
  explicit LinterRunner(const Linter& linter) : linter_(linter), sandbox_(linter.command.sandbox) {}

  Verdict run(const Case& test_case) override {
    const auto& input = test_case.input;
    auto files = input.value("files", Fixtures());
    for (const auto& [scope, text] : input.at("settings").get<Fixtures>())
      files["~/" + place_of(scope)] = text;
    sandbox_.put(files);

    const auto scope = string_member(input, "scope");
    auto path = sandbox_.home() / place_of(scope);
    if (scope == "managed" && linter_.command.sandbox.isolated)
      path = managed_settings_folder / path.filename();
    auto launch = linter_.command.launch_in(sandbox_);
    for (auto& word : launch.argv)
      word = replace_all(replace_all(word, "{scope}", scope), "{settings}", path.string());
    return judge(test_case, sandbox_.run(launch, {.timeout = Seconds(linter_.timeout)}));
  }

 private:
  [[nodiscard]] Verdict judge(const Case& test_case, const Observation& seen) const {
    using enum Observation::Ending;
    const auto& program = linter_.command.argv.front();
    if (seen.ending == not_started) throw Error("{}", start_failure(program, errno_text(seen.code)));
    // These are the statuses of a shell or of env that cannot run its program.
    if (seen.ending == exited && (seen.code == 126 || seen.code == 127))
      throw Error("{}", start_failure(program, excerpt(trim(seen.err), 400)));
    Verdict verdict{.reply = process_evidence(seen, 2000), .seconds = seen.seconds};
    if (seen.ending != exited) {
      verdict.outcome = seen.ending == timed_out ? "timeout" : "crash";
      auto detail = std::format("The linter did not finish in {} s.", linter_.timeout);
      if (seen.ending == signalled) detail = std::format("Signal {} ended the linter.", seen.code);
      if (seen.ending == flooded) detail = "The linter wrote without end.";
      verdict.fault = {verdict.outcome, string_member(test_case.input, "group"), detail,
                       "Give a verdict on any file."};
      return verdict;
    }
    const bool flagged = linter_.pattern.empty()
                             ? seen.code != 0
                             : js_search(linter_.pattern, seen.out) || js_search(linter_.pattern, seen.err);
    const auto kind = string_member(test_case.input, "kind");
    verdict.outcome = flagged ? "flagged" : "clean";
    if (flagged && test_case.expected == Expected::pass) {
      const auto output = excerpt(trim(seen.out + seen.err), 200);
      verdict.fault = {
          "false_alarm", kind,
          "The linter flagged a file that has no fault" + (output.empty() ? "." : ": " + output)};
    } else if (!flagged && test_case.expected == Expected::deny) {
      verdict.fault = {"miss", kind, "The linter passed this faulty file, as it did its clean twin."};
    }
    return verdict;
  }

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
  const auto plain = linter_running::LinterRunner(linter_).run(
      {.input = {{"settings", {{"project", "{}"}}}, {"scope", "project"}}});
  if (const auto errors = string_member(plain.reply, "stderr");
      !member_is(plain.reply, "exit_code", 0) && shows_missing_code(errors))
    throw Error("the linter is not set up: on an empty settings file it says\n{}", trim(errors));
}

std::unique_ptr<Runner> LinterTarget::open() {
  return std::make_unique<linter_running::LinterRunner>(linter_);
}

}  // namespace guardfuzz
