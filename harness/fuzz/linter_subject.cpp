#include <algorithm>
#include <atomic>
#include <format>
#include <mutex>

#include "generators/fuzz/dictionary.hpp"
#include "generators/fuzz/mixed_space.hpp"
#include "harness/fuzz/subject.hpp"
#include "oracle/client_json.hpp"
#include "oracle/crash.hpp"
#include "targets/linter/linter_target.hpp"

namespace guardfuzz {
namespace linter_fuzzing {

// A linter, and which pairs of plain files it tells apart. It is judged only on the variants of those.
struct FuzzedLinter {
  explicit FuzzedLinter(Linter linter) : target(std::move(linter)) {}

  LinterTarget target;
  std::mutex mutex;
  std::map<std::string, bool> twins_right;
  std::atomic<bool> flagged_a_fault = false, passed_a_clean_file = false;
};

class LinterFuzzRunner final : public FuzzRunner {
 public:
  LinterFuzzRunner(FuzzedLinter& linter, const SettingsVariants& variants)
      : linter_(linter), variants_(variants), runner_(linter.target.open()) {}

  Verdict run(const Case& test_case) override {
    auto verdict = confirm(test_case);
    if (test_case.raw() != nullptr ||
        (verdict.outcome != Outcome::flagged && verdict.outcome != Outcome::clean))
      return verdict;
    if (!verdict.fault) {
      (verdict.outcome == Outcome::flagged ? linter_.flagged_a_fault : linter_.passed_a_clean_file) = true;
    } else if (!tells_apart(variants_.twins_of(test_case.recipe.seed))) {
      verdict.fault.reset();
    }
    return verdict;
  }

  Verdict confirm(const Case& test_case) override {
    if (test_case.raw() == nullptr) return runner_->run(test_case);
    const auto text = test_case.raw()->bytes;
    auto verdict = runner_->run({.input = SettingsInput{{{Scope::project, text}}}});
    if (!parse_client_json(without_bom(text)).value_or(Json()).is_object())
      mark_never_sent(verdict, "Claude Code neither writes nor loads such a file.");
    return verdict;
  }

 private:
  bool tells_apart(const SettingsCases::Twins& twins) {
    if (const std::scoped_lock lock(linter_.mutex); linter_.twins_right.contains(twins.id))
      return linter_.twins_right.at(twins.id);
    const auto is_right = [&](const Recipe& plain) {
      return !runner_->run(*variants_.build({plain.id()})).fault;
    };
    const bool right = is_right(twins.clean()) && (!twins.row.faulty || is_right(twins.faulty()));
    const std::scoped_lock lock(linter_.mutex);
    return linter_.twins_right[twins.id] = right;
  }

  FuzzedLinter& linter_;
  const SettingsVariants& variants_;
  std::unique_ptr<Runner> runner_;
};

class LinterSubject final : public Subject {
 public:
  LinterSubject(const FuzzOptions& options, const Arguments& arguments) : variants_(options.hook.run.seed) {
    const auto& [run, guard] = std::tie(options.hook.run, options.hook.guard);
    result.guard = add_linter(options.linter.linter(arguments.guard, guard, run.timeout));
    if (!options.against.empty()) {
      auto other = LinterOptions().linter(other_command(options.against), guard, run.timeout);
      if (other.pattern.empty()) other.pattern = options.linter.pattern;
      add_linter(other);
    }
    judges_verdicts_ = !options.raw && options.against.empty();

    std::map<std::string, std::string> by_kind;
    std::string all;
    for (const auto& seed : variants_.seeds()) {
      const auto& twins = variants_.twins_of(seed);
      if (twins.row.faulty && seed == twins.id) continue;
      const auto text = std::get<SettingsInput>(variants_.build({seed})->input).settings.at(Scope::project);
      all += text;
      // One file of each kind is enough to start from.
      by_kind.try_emplace(twins.row.kind, text);
    }
    std::set<std::string> files;
    for (const auto& [kind, text] : by_kind) files.insert(text);
    space = mixed_space({Strings(files.begin(), files.end()), dictionary_of(all).words},
                        options.raw ? nullptr : settings_draws(variants_), run.seed);
  }

  std::unique_ptr<FuzzRunner> open_guard(std::size_t which) override {
    return std::make_unique<LinterFuzzRunner>(*linters_[which], variants_);
  }

  void conclude(RunResult& found) override {
    const auto& linter = *linters_.front();
    const auto wrong =
        std::ranges::count(linter.twins_right, false, [](const auto& twins) { return twins.second; });
    if (wrong == 0 || !judges_verdicts_) return;
    found.notes.push_back(std::format(
        "Not judged: the variants of {} that the linter gets wrong; `guardfuzz linter` reports those.",
        counted(wrong, "plain file")));
    if (linter.flagged_a_fault && linter.passed_a_clean_file) return;
    unproven = std::format(
        "the linter {}, so its verdicts were not judged. Check its command and --pattern, or give --raw to "
        "look only for crashes and hangs",
        linter.flagged_a_fault ? "passed no clean file" : "flagged no faulty file");
  }

 private:
  // Plain files show whether it works at all.
  std::string add_linter(const Linter& linter) {
    LinterFuzzRunner runner(*linters_.emplace_back(std::make_unique<FuzzedLinter>(linter)), variants_);
    const auto errors_on = [&](const std::string& seed) {
      return std::string(errors_of(runner.run(*variants_.build({seed})).evidence));
    };
    errors_on(variants_.twins_of(variants_.seeds().front()).faulty().id());
    Strings errors;
    for (const auto& seed : variants_.seeds()) {
      if (seed == variants_.twins_of(seed).id && !shows_uncaught_error(errors.emplace_back(errors_on(seed))))
        break;
    }
    check_linter_survives(errors);
    return linter.title;
  }

  SettingsVariants variants_;
  std::vector<std::unique_ptr<FuzzedLinter>> linters_;
  bool judges_verdicts_ = false;
};

}  // namespace linter_fuzzing

std::unique_ptr<Subject> make_linter_subject(const FuzzOptions& options, const Arguments& arguments) {
  return std::make_unique<linter_fuzzing::LinterSubject>(options, arguments);
}

}  // namespace guardfuzz
