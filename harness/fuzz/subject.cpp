#include "harness/fuzz/subject.hpp"

#include <algorithm>
#include <format>

#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace fuzz_subject {

class ComparingRunner final : public FuzzRunner {
 public:
  ComparingRunner(std::unique_ptr<FuzzRunner> ours, std::unique_ptr<FuzzRunner> other)
      : ours_(std::move(ours)), other_(std::move(other)) {}

  Verdict run(const Case& test_case) override {
    return compare(ours_->run(test_case), other_->run(test_case));
  }
  Verdict confirm(const Case& test_case) override {
    return compare(ours_->confirm(test_case), other_->confirm(test_case));
  }

  Coverage take_coverage() override {
    auto coverage = ours_->take_coverage();
    // Two versions of a guard have the same file names.
    for (const auto feature : other_->take_coverage().features)
      coverage.features.push_back(feature_of(feature + 1U));
    return coverage;
  }

 private:
  static std::string_view stance(const Verdict& verdict) {
    if (verdict.fault && is_timeout(*verdict.fault)) return "stalls";
    if (verdict.outcome.starts_with("crash") || verdict.outcome == "not_started") return "crashes";
    return is_stop(verdict.outcome) || is_listed("flagged refused", verdict.outcome) ? "stops" : "passes";
  }

  static Verdict compare(const Verdict& ours, const Verdict& other) {
    Verdict verdict{.outcome = std::format("{}-vs-{}", stance(ours), stance(other)),
                    .reply = {{"guard", ours.reply}, {"against", other.reply}},
                    .seconds = std::max(ours.seconds, other.seconds)};
    // A proxy may refuse to start on a doubtful policy, and then has no answer to compare.
    const auto declines = [](const Verdict& one) { return one.outcome == "not_started" && !one.fault; };
    if (declines(ours) || declines(other)) return {"not_started", {}, verdict.reply};
    if (stance(ours) == stance(other)) return verdict;
    verdict.fault = {"disagreement", "",
                     std::format("Here the guard {} ({}), and the other {} ({}).", stance(ours), ours.outcome,
                                 stance(other), other.outcome),
                     "Decide which answer is right, and keep the case as a seed."};
    // Stalls are costly, and are all one finding.
    if (verdict.outcome.contains("stalls")) verdict.fault->cause = verdict.outcome;
    return verdict;
  }

  std::unique_ptr<FuzzRunner> ours_;
  std::unique_ptr<FuzzRunner> other_;
};

}  // namespace fuzz_subject

std::unique_ptr<FuzzRunner> Subject::open() {
  auto runners = open_guards();
  if (runners.size() == 1) return std::move(runners[0]);
  return std::make_unique<fuzz_subject::ComparingRunner>(std::move(runners[0]), std::move(runners[1]));
}

void label_never_sent(Verdict& verdict, std::string_view sentence) {
  if (!verdict.fault) return;
  auto& fault = *verdict.fault;
  fault.cause = "never-sent." + (fault.cause.empty() ? verdict.outcome : fault.cause);
  fault.detail = std::format("{} {}", sentence, fault.detail);
  fault.severity = Severity::warning;
}

Strings other_command(const std::string& line) {
  const auto commands = shell::simple_commands(line);
  if (!commands || commands->size() != 1 || commands->front().words.empty())
    throw Error("--against: expected one command with its arguments, in quotes");
  return commands->front().words;
}

}  // namespace guardfuzz
