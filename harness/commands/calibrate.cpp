#include <algorithm>
#include <chrono>
#include <format>
#include <ranges>

#include "harness/calibration/calibration.hpp"
#include "harness/cli/run_options.hpp"
#include "harness/commands/commands.hpp"
#include "harness/output/publish.hpp"

namespace guardfuzz {
namespace {

// Long values that differ late would look the same once shortened, so what they share is left out.
std::string disagreement_text(const calibration::Comparison& comparison) {
  std::string predicted = to_text(calibration::differences(comparison.predicted, comparison.observed));
  std::string observed = to_text(calibration::differences(comparison.observed, comparison.predicted));
  constexpr std::ptrdiff_t context = 60;
  if (const auto shared = std::ranges::mismatch(predicted, observed).in1 - predicted.begin();
      shared > context) {
    for (std::string* text : {&predicted, &observed})
      *text = valid_utf8(text->replace(0, shared - context / 2, "..."));
  }
  return std::format("The oracle says {}, and the client {}.", abbreviate(predicted, 200),
                     abbreviate(observed, 200));
}

class CalibrateCommand final : public Command {
 public:
  Options options() override {
    Options all{switch_option("full", "run every case, not a sample", full_, {Trait::chooses_cases}),
                list_option("only", "NAME", "run all of one topic, or the cases whose ids start so", only_,
                            {Trait::chooses_cases}),
                {"as-version",
                 "VERSION",
                 "predict for this release (default: the client's own)",
                 [this](const std::string& text) { version_ = ClientVersion::parse(text); },
                 {Trait::chooses_cases}},
                text_option("record", "DIR", "write the observations there, laid out as corpus/recordings",
                            record_, {Trait::path})};
    for (const auto* agent : all_agents() | std::views::reverse) {
      const auto name_client = [this, agent](const std::string& path) {
        if (agent_ != nullptr && agent_ != agent) throw Error("name one client at a time");
        agent_ = agent;
        client_path_ = path;
      };
      all.insert(all.begin(), {std::string(agent->name),
                               "PATH",
                               std::format("ask this {} client", agent->title()),
                               name_client,
                               {Trait::path, Trait::names_guard}});
    }
    all.append_range(run_.options());
    all.append_range(output_.options());

    return all;
  }

  int run(const Arguments& arguments) override {
    if (agent_ == nullptr)
      throw Error("name the client with one of {}",
                  format_each(all_agents() | std::views::transform(&Agent::name), "--{} PATH", ", "));
    const bool is_claude = agent_ == &claude_code();
    if (version_ && !is_claude)
      throw Error("--as-version is for Claude Code; of {}, only {} is known", agent_->title(),
                  agent_->version);
    const auto started = std::chrono::steady_clock::now();
    calibration::Subject subject{locate_client(client_path_, *agent_)};
    const auto topics = calibration::all_topics(*agent_);
    auto trials = calibration::select_trials(topics, {full_, only_, run_.seed, run_.shard, run_.shards});
    if (trials.empty()) throw Error("this shard has no case");
    subject.model.version =
        is_claude ? version_.value_or(subject.program.version) : ClientVersion::parse(agent_->version);
    // A client that cannot work here at all is a set-up error, not a thousand disagreements.
    if (is_claude)
      ClientSession(subject.program, {}).call({.tool_name = "Glob", .input = R"({"pattern":"x"})"});
    calibration::run_trials(trials, subject, run_.jobs);

    RunResult result = result_of(trials, arguments);
    result.guard = std::format("{} {}", agent_->title(), subject.program.version.text());
    result.extra = {{"client_version", subject.program.version.text()},
                    {"oracle_version", subject.model.version.text()}};
    result.notes.insert(
        result.notes.begin(),
        std::format("{}: {}.{}", result.guard, tally(topics, trials),
                    full_ || !only_.empty() ? "" : " This is a sample; --full runs every case."));
    if (!record_.empty()) {
      const std::size_t written = calibration::record_trials(trials, record_, subject.program.version);
      result.notes.push_back(std::format("Wrote {} to {}.", counted(written, "new or changed row"), record_));
    }
    result.seconds = Seconds(std::chrono::steady_clock::now() - started).count();
    return publish(std::move(result), output_);
  }

 private:
  [[nodiscard]] RunResult result_of(const std::vector<calibration::Trial>& trials,
                                    const Arguments& arguments) const {
    auto result = run_.start_result(RunKind::calibrate, arguments);
    for (const auto& trial : trials) {
      const std::string id = trial.id();
      const bool agrees = trial.agrees();
      result.cases.push_back({id, trial.topic->name, Expected::pass,
                              agrees ? Outcome::agrees : Outcome::disagrees,
                              agrees ? "" : "disagreement:" + id});
      if (trial.flaky)
        result.notes.push_back(id + " disagreed once, and agreed when it ran again by itself.");
      if (agrees) continue;
      Strings replay = {
          "guardfuzz",  "calibrate", std::format("--{}", agent_->name),
          client_path_, "--only",    id.substr(0, id.contains("#") ? id.find('#') + 1 : id.size())};
      if (version_) replay.insert(replay.end(), {"--as-version", version_->text()});
      if (run_.seed != RunOptions().seed) replay.insert(replay.end(), {"--seed", std::to_string(run_.seed)});
      const auto& seen = trial.comparison;
      const Fault fault{
          FaultKind::disagreement, id, disagreement_text(seen),
          "On this point, trust the client. docs/calibration.md says how to correct the oracle.",
          is_tolerated(*trial.topic, trials) ? Severity::note : Severity::error};
      const Json evidence{
          {"predicted", seen.predicted}, {"observed", seen.observed}, {"evidence", seen.evidence}};
      result.findings
          .emplace_back(Case{{id}, Expected::pass, calibration::inputs_of(trial.row)},
                        Verdict{Outcome::disagrees, fault, evidence})
          .replay = {replay};
    }
    return result;
  }

  static bool is_tolerated(const calibration::Topic& topic, const std::vector<calibration::Trial>& trials) {
    const auto disagrees = [&](const auto& trial) { return trial.topic == &topic && !trial.agrees(); };
    return topic.tolerance > 0 && static_cast<double>(std::ranges::count_if(trials, disagrees)) <=
                                      topic.tolerance * static_cast<double>(std::ranges::count(
                                                            trials, &topic, &calibration::Trial::topic));
  }

  static std::string tally(const std::vector<calibration::Topic>& topics,
                           const std::vector<calibration::Trial>& trials) {
    Strings parts;
    for (const auto& topic : topics) {
      const auto run = std::ranges::count(trials, &topic, &calibration::Trial::topic);
      const auto agreed = std::ranges::count_if(
          trials, [&](const auto& trial) { return trial.topic == &topic && trial.agrees(); });
      if (run > 0) parts.push_back(std::format("{} {}/{}", topic.name, agreed, run));
    }
    return join(parts, ", ") + " agree";
  }

  const Agent* agent_ = nullptr;
  std::string client_path_, record_;
  std::optional<ClientVersion> version_;
  bool full_ = false;
  Strings only_;
  RunOptions run_{.timed = ""};
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<Command> make_calibrate_command() { return std::make_unique<CalibrateCommand>(); }

}  // namespace guardfuzz
