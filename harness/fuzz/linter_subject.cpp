

#include "generators/fuzz/byte_space.hpp"
#include "generators/fuzz/dictionary.hpp"
#include "generators/settings/settings_cases.hpp"
#include "harness/fuzz/subject.hpp"
#include "oracle/client_json.hpp"
#include "targets/linter/linter_target.hpp"
#include "targets/process/diagnosis.hpp"

namespace guardfuzz {
namespace linter_fuzzing {

class LinterFuzzRunner final : public FuzzRunner {
 public:
  explicit LinterFuzzRunner(LinterTarget& target) : runner_(target.open()) {}

  Verdict run(const Case& test_case) override {
    const auto text = ByteSpace::bytes_of(test_case);
    auto verdict = runner_->run({.input = {{"settings", {{"project", text}}}, {"scope", "project"}}});
    // A linter exits with an error to flag a file, so only its words tell that it died.
    if (!verdict.fault && shows_uncaught_error(string_member(verdict.reply, "stderr"))) {
      verdict.outcome = "crash";
      verdict.fault = {"crash", "", "The linter died of an uncaught error.", "Give a verdict on any file."};
    }
    if (verdict.outcome == "crash") verdict.fault->cause = crash_site(verdict.reply);
    if (!parse_client_json(without_bom(text)).value_or(Json()).is_object())
      label_never_sent(verdict, "Claude Code neither writes nor loads such a file.");
    return verdict;
  }

 private:
  std::unique_ptr<Runner> runner_;
};

class LinterSubject final : public Subject {
 public:
  LinterSubject(const FuzzOptions& options, const Arguments& arguments) {
    result.guard = add_linter(options, arguments.guard, options.preset);
    if (!options.against.empty()) add_linter(options, other_command(options.against), "");

    const SettingsCases cases(options.hook.run.seed);
    std::set<std::string> files;
    std::set<std::string> kinds;
    std::string all;
    for (const auto& twins : cases.twins()) {
      if (twins.scope != Scope::project) continue;
      const auto text = string_member(
          cases.build(twins.row.faulty ? twins.faulty() : twins.clean())->input["settings"], "project");
      all += text;
      // One file of each kind is enough to start from.
      if (kinds.insert(twins.row.kind).second) files.insert(text);
    }
    space = std::make_unique<ByteSpace>(Strings(files.begin(), files.end()), dictionary_of(all).words);
  }

  std::unique_ptr<FuzzRunner> open() override {
    std::unique_ptr<FuzzRunner> ours = std::make_unique<LinterFuzzRunner>(*targets_.front());
    return targets_.size() == 1
               ? std::move(ours)
               : comparing(std::move(ours), std::make_unique<LinterFuzzRunner>(*targets_.back()));
  }

 private:
  std::string add_linter(const FuzzOptions& options, const Strings& argv, const std::string& preset) {
    Linter linter{options.hook.guard.guard, "", options.hook.run.timeout};
    linter.command.argv = argv;
    apply_linter_preset(linter, preset);

    auto title = shell_join(linter.command.argv);
    locate_installation(linter.command);
    targets_.push_back(std::make_unique<LinterTarget>(linter));
    return title;
  }

  std::vector<std::unique_ptr<LinterTarget>> targets_;
};

}  // namespace linter_fuzzing

std::unique_ptr<Subject> make_linter_subject(const FuzzOptions& options, const Arguments& arguments) {
  return std::make_unique<linter_fuzzing::LinterSubject>(options, arguments);
}

}  // namespace guardfuzz
