#include "targets/linter/linter_target.hpp"

#include <algorithm>
#include <cstring>

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace linter_running {

constexpr auto managed_folder = "/etc/claude-code";

// From the scratch home.
std::string place_of(const std::string& scope) {
  static const std::map<std::string, std::string> places{{"user", ".claude/settings.json"},
                                                         {"project", "project/.claude/settings.json"},
                                                         {"local", "project/.claude/settings.local.json"},
                                                         {"flag", "flag-settings.json"},
                                                         {"managed", ".managed/managed-settings.json"}};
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
    if (scope == "managed" && linter_.command.sandbox.isolated) path = managed_folder / path.filename();
    auto launch = linter_.command.launch_in(sandbox_);
    for (auto& word : launch.argv)
      word = replace_all(replace_all(word, "{scope}", scope), "{settings}", path.string());
    return judge(test_case, sandbox_.run(launch, {.timeout = Seconds(linter_.timeout)}));
  }

 private:
  [[nodiscard]] Verdict judge(const Case& test_case, const Observation& seen) const {
    using enum Observation::Ending;
    // These are the statuses of a shell or of env that cannot run its program.
    if (seen.ending == not_started || (seen.ending == exited && (seen.code == 126 || seen.code == 127))) {
      throw Error("cannot run {}: {}", linter_.command.argv.front(),
                  seen.ending == not_started ? std::strerror(seen.code) : abbreviate(trim(seen.err), 400));
    }
    Verdict verdict{.reply = {{seen.ending == exited ? "exit" : "signal", seen.code},
                              {"stdout", abbreviate(seen.out, 2000)},
                              {"stderr", abbreviate(seen.err, 2000)}},
                    .seconds = seen.seconds};
    if (seen.ending != exited) {
      verdict.outcome = seen.ending == timed_out ? "timeout" : "crash";
      auto detail = fmt::format("The linter did not finish in {} s.", linter_.timeout);
      if (seen.ending == signalled) detail = fmt::format("Signal {} ended the linter.", seen.code);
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
      verdict.fault = {"false_alarm", kind, "The linter flagged a file that has no fault."};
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
                             [&](const std::string& word) { return contains(word, placeholder); });
}

LinterTarget::LinterTarget(Linter linter) : linter_(std::move(linter)) {
  if (!js_group_count(linter_.pattern))
    throw Error("--pattern: '{}' is not a regular expression", linter_.pattern);
  auto& sandbox = linter_.command.sandbox;
  if (sandbox.isolated) sandbox.links[linter_running::managed_folder] = "/home/user/.managed";
}

std::unique_ptr<Runner> LinterTarget::open() {
  return std::make_unique<linter_running::LinterRunner>(linter_);
}

}  // namespace guardfuzz
