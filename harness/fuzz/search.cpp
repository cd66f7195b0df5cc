#include "harness/fuzz/search.hpp"

#include <algorithm>
#include <atomic>
#include <bitset>
#include <cctype>
#include <format>
#include <unordered_map>

#include "generators/fuzz/byte_space.hpp"
#include "generators/shell/command_text.hpp"
#include "harness/engine/status_line.hpp"
#include "harness/engine/workers.hpp"
#include "harness/fuzz/driver.hpp"
#include "harness/fuzz/finding_log.hpp"
#include "oracle/json.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace searching {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_listed_cases = 200000;
constexpr std::size_t most_remembered_features = std::size_t{32} << 20U;
// After this many inputs in a row that needed no run, there is nothing left to try.
constexpr std::size_t most_idle_inputs = 20000;
constexpr double seconds_to_finish_shrinking = 5;

std::uint64_t class_of_outcome(const Verdict& verdict) {
  return stable_hash(outcome_text(verdict.outcome, verdict.against));
}

// All that guides the search on a guard without coverage. A guard may repeat its input, so only the first few
// letters count, and they fall into few classes.
std::uint64_t class_of_answer(const Verdict& verdict) {
  constexpr std::size_t letters_read = 80;
  constexpr std::uint64_t classes = 64;
  std::string letters;
  const auto* process = process_of(verdict.evidence);
  const auto* proxy = std::get_if<ProxyObservation>(&verdict.evidence);
  for (const unsigned char c : process != nullptr ? process->err + process->out
                               : proxy != nullptr ? proxy->answer
                                                  : "") {
    if (std::isalpha(c) != 0 && letters.size() < letters_read) letters += static_cast<char>(c);
  }
  return class_of_outcome(verdict) + stable_hash(letters) % classes;
}

class Search final : public Target {
 public:
  Search(Subject& subject, const CorpusFolder& corpus, const FuzzOptions& options,
         const FindingHandler& found)
      : subject_(subject),
        space_(*subject.space),
        corpus_(corpus),
        options_(options),
        first_inputs_(corpus.saved_inputs()),
        log_(space_,
             {.found =
                  [this, &found](Finding& finding, const std::string& input) {
                    found(finding, input);
                    status_.announce(std::format("found after {:.1f} s: {}", elapsed(), finding.id));
                  },
              .known_to_pass =
                  [this](const Case& test_case) { return !recall(test_case).value_or(Features()).empty(); },
              .out_of_time = [this] { return elapsed() > options_.seconds + seconds_to_finish_shrinking; }}),
        result_(subject.result) {
    std::ranges::move(space_.seeds(), std::back_inserter(first_inputs_));
  }

  std::unique_ptr<Runner> open() override { return subject_.open(); }

  RunResult run() {
    const auto resumed = entries_of(corpus_.inputs()).size();
    try {
      const auto jobs = options_.hook.run.jobs;
      const auto fuzzers = start_fuzzers(jobs);
      Workers(*this, jobs).for_each(jobs, [&](Runner& runner, std::size_t job) {
        const std::shared_ptr<void> stop_the_others(nullptr, [this](void*) { stopped_ = true; });
        work(dynamic_cast<FuzzRunner&>(runner), *fuzzers[job]);
      });
    } catch (const Interrupted&) {
      result_.notes.push_back(
          std::format("Interrupted after {:.0f} s; the same command resumes the search.", elapsed()));
    }
    log_.add_to(result_);
    subject_.conclude(result_);
    if (runs_ > result_.cases.size())
      result_.notes.push_back(std::format("{} cases ran; the first {} are counted and listed.", runs_.load(),
                                          result_.cases.size()));
    result_.seconds = elapsed();
    auto& figures = result_.extra["fuzz"];
    figures["runs"] = runs_.load();
    figures["warm_runs"] = warm_runs_;
    figures["coverage"] = covered_.count();
    figures["resumed_inputs"] = resumed;
    figures["corpus_inputs"] = entries_of(corpus_.inputs()).size();
    return std::move(result_);
  }

 private:
  [[nodiscard]] double elapsed() const { return Seconds(Clock::now() - started_).count(); }

  [[nodiscard]] bool is_over() const {
    throw_if_interrupted();
    return stopped_ || runs_ >= options_.runs || elapsed() >= options_.seconds ||
           log_.count() >= FindingLog::most_findings;
  }

  [[nodiscard]] std::vector<std::unique_ptr<FuzzerProcess>> start_fuzzers(std::size_t count) const {
    // As a list, since the order of a folder's entries differs from one file system to the next.
    Strings seeds;
    for (const auto& seed : space_.seeds())
      write_file(scratch_.path() / seeds.emplace_back(std::to_string(seeds.size())), seed);
    write_file(scratch_.path() / "seeds", join(seeds, ","));
    // The workers share the corpus folder, and each reads it in an order of its own.
    Strings flags{fs::absolute(corpus_.inputs()),
                  "-seed_inputs=@seeds",
                  count > 1 ? "-reload=1" : "-reload=0",
                  "-prefer_small=0",
                  "-max_len=16384",
                  std::format("-mutate_depth={}", space_.depth())};
    std::string tokens;
    for (const auto& token : space_.tokens()) tokens += "\"" + hex_escaped(token) + "\"\n";
    if (!tokens.empty()) {
      write_file(scratch_.path() / "tokens", tokens);
      flags.emplace_back("-dict=tokens");
    }

    // A resumed search must not repeat the choices of the one before.
    Random random(options_.hook.run.seed, std::to_string(entries_of(corpus_.inputs()).size()));
    std::vector<std::unique_ptr<FuzzerProcess>> fuzzers;
    for (flags.emplace_back(); fuzzers.size() < count;) {
      flags.back() = std::format("-seed={}", 1 + random.below(INT32_MAX - 1));
      fuzzers.push_back(std::make_unique<FuzzerProcess>(space_, scratch_.path(), flags));
    }
    return fuzzers;
  }

  void work(FuzzRunner& runner, FuzzerProcess& fuzzer) {
    for (auto next = next_first_++; next < first_inputs_.size() && !is_over(); next = next_first_++)
      features_of(runner, first_inputs_[next]);
    for (idle_ = 0; !is_over() && ++idle_ < most_idle_inputs;) {
      const auto input = fuzzer.next_input();
      auto features = features_of(runner, input);
      if (!space_.may_keep(input)) features.clear();
      // libFuzzer ends if it may keep no input at all, as when every seed fails.
      if (features.empty() && input == first_inputs_.back()) features.push_back(0);
      fuzzer.answer(features);
    }
  }

  // None for an input that fails, so that the search goes on from those that a guard gets right.
  Features features_of(FuzzRunner& runner, const std::string& input) {
    const auto test_case = log_.is_explained(input) ? std::nullopt : space_.build(input);
    if (!test_case) return {};
    if (auto known = recall(*test_case)) return std::move(*known);
    auto [features, seconds] = try_case(runner, input, *test_case);

    // Doubling a run that is already costly shows whether the cost grows faster than the input.
    double before = usual_seconds_ * 3 + 0.02;
    usual_seconds_ = usual_seconds_ * 0.9 + std::min(seconds, before) * 0.1;
    for (auto larger = space_.grown(input);
         larger && seconds > before * 1.5 && !is_over() && !log_.is_explained(*larger);
         larger = space_.grown(*larger)) {
      const auto larger_case = space_.build(*larger);
      if (!larger_case) break;
      before = std::exchange(seconds, try_case(runner, *larger, *larger_case).second);
    }
    return features;
  }

  std::pair<Features, double> try_case(FuzzRunner& runner, const std::string& input, const Case& test_case) {
    const auto verdict = runner.run(test_case);
    const auto coverage = runner.take_coverage();
    ++runs_;
    idle_ = 0;
    const auto finding = verdict.fault ? log_.examine(runner, input, verdict) : "";
    const auto features =
        verdict.fault ? Features() : guiding_features(test_case, verdict, coverage.features);
    {
      const std::scoped_lock lock(mutex_);
      for (const auto feature : coverage.features) covered_.set(feature);
      warm_runs_ += coverage.warm_runs;
      // Each entry costs about as much as this many features more.
      remembered_features_ += features.size() + 50;
      if (remembered_features_ > most_remembered_features) {
        remembered_.clear();
        remembered_features_ = 0;
      }
      remembered_[test_case.key()] = features;
      if (result_.cases.size() < most_listed_cases)
        result_.cases.push_back({test_case.recipe.id(), test_case.recipe.seed, test_case.expected,
                                 verdict.outcome, finding, 1, false, verdict.against});
    }
    status_.update([this] { return progress(); });
    return {features, verdict.seconds};
  }

  [[nodiscard]] Features guiding_features(const Case& test_case, const Verdict& verdict,
                                          Features features) const {
    const bool has_coverage = !features.empty();

    if (!options_.blind)
      features.push_back(feature_of(has_coverage ? class_of_outcome(verdict) : class_of_answer(verdict)));
    // Code that an input with no known answer has reached is still new ground for one that can show a miss.
    const auto salt = feature_of(static_cast<std::uint64_t>(test_case.expected));
    for (auto& feature : features) feature ^= salt;
    // Every seed stays in the corpus. Raw inputs are each their own seed, so they count only when given.
    const bool given =
        test_case.raw() == nullptr || std::ranges::contains(first_inputs_, test_case.raw()->bytes);
    features.push_back(feature_of(given ? stable_hash(test_case.recipe.seed) : 1));
    return features;
  }

  std::optional<Features> recall(const Case& test_case) {
    const auto key = test_case.key();
    const std::scoped_lock lock(mutex_);
    const auto found = remembered_.find(key);
    return found == remembered_.end() ? std::nullopt : std::optional(found->second);
  }

  std::string progress() {
    const auto findings = log_.count();
    const std::scoped_lock lock(mutex_);
    return std::format("{:.0f} of {:g} s, {} ({:.0f}/s), coverage {}, {}", elapsed(), options_.seconds,
                       counted(runs_, "case"), static_cast<double>(runs_) / elapsed(), covered_.count(),
                       counted(findings, "finding"));
  }

  Subject& subject_;
  const InputSpace& space_;
  const CorpusFolder& corpus_;
  const FuzzOptions& options_;
  Strings first_inputs_;
  TemporaryFolder scratch_;
  StatusLine status_{true};
  FindingLog log_;
  Clock::time_point started_ = Clock::now();
  std::atomic<std::size_t> next_first_ = 0;
  std::atomic<std::size_t> runs_ = 0;
  std::atomic<std::size_t> idle_ = 0;
  std::atomic<double> usual_seconds_ = 0.01;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;
  RunResult result_;
  // libFuzzer repeats inputs, different chains make the same call, and every worker reads the whole corpus.
  std::unordered_map<std::uint64_t, Features> remembered_;
  std::size_t remembered_features_ = 0;
  std::bitset<1U << 16U> covered_;
  std::size_t warm_runs_ = 0;
};

}  // namespace searching

RunResult search(Subject& subject, const CorpusFolder& corpus, const FuzzOptions& options,
                 const FindingHandler& found) {
  return searching::Search(subject, corpus, options, found).run();
}

}  // namespace guardfuzz
