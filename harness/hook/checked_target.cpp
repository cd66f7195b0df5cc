#include "harness/hook/checked_target.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "harness/engine/progress.hpp"
#include "harness/engine/workers.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/warm/warm_launcher.hpp"

namespace guardfuzz {
namespace {

// A hook that is quite different warm shows it in its first cases.
constexpr std::size_t checked_at_once = 4;
constexpr int candidates_per_transform = 10;

// What must be the same both ways. The wording of a reply may hold a time or a random part.
std::string answer_in(const Verdict& verdict) {
  Strings details;
  if (const auto* seen = process_of(verdict.evidence);
      seen != nullptr && seen->ending == Observation::Ending::exited)
    details.push_back(std::format("exit {}", seen->code));
  if (verdict.fault) details.emplace_back(name_of(verdict.fault->kind));
  if (verdict.fault && !verdict.fault->cause.empty()) details.push_back(verdict.fault->cause);
  return std::format("{}{}", name_of(verdict.outcome),
                     details.empty() ? "" : " (" + join(details, ", ") + ")");
}

bool is_timing(const std::string& link) { return find_transform(link)->timing; }
bool is_envelope(const std::string& link) { return find_transform(link)->circumstance; }

double milliseconds(double seconds) { return std::round(seconds * 10000) / 10; }

}  // namespace

class CheckedTarget::Worker final : public Runner {
 public:
  explicit Worker(CheckedTarget& owner)
      : owner_(owner),
        hooks_(owner.job_.setup,
               [this](Sandbox& sandbox) {
                 auto launcher = std::make_unique<WarmLauncher>(sandbox);
                 launcher_ = launcher.get();
                 return launcher;
               }),
        runner_(hooks_.open()) {}

  Verdict run(const Case& test_case) override {
    const bool timing = std::ranges::any_of(test_case.recipe.chain, is_timing);
    if (owner_.mode_ == Mode::cold || (timing && owner_.mode_ != Mode::both_ways))
      return run_cold(test_case, nullptr);
    const auto before = launcher_->warm_runs();
    launcher_->set_cold(false);
    auto verdict = runner_->run(test_case);
    if (launcher_->warm_runs() == before) {
      owner_.note_cold(test_case, verdict, false);
      const std::scoped_lock lock(owner_.mutex_);
      if (owner_.obstacle_.empty()) owner_.obstacle_ = launcher_->obstacle();
      return verdict;
    }
    if (!owner_.note_warm(test_case, verdict)) return verdict;
    const auto answer = answer_in(verdict);
    return run_cold(test_case, &answer);
  }

  // The engine repeats a finding to see whether it is flaky, which warm runs show as well.
  Verdict confirm(const Case& test_case) override {
    const auto [answer, confirmed] = owner_.warm_failure(test_case);
    if (answer != nullptr && confirmed) {
      launcher_->set_cold(false);
      if (auto verdict = runner_->run(test_case); answer_in(verdict) == *answer) return verdict;
    }
    return run_cold(test_case, answer);
  }

  Verdict run_cold(const Case& test_case, const std::string* warm_answer) {
    launcher_->set_cold(true);
    auto verdict = runner_->run(test_case);
    if (warm_answer != nullptr && *warm_answer != answer_in(verdict))
      throw WarmDisagreement{test_case.recipe.id(), *warm_answer, answer_in(verdict)};
    owner_.note_cold(test_case, verdict, warm_answer != nullptr);
    return verdict;
  }

 private:
  CheckedTarget& owner_;
  WarmLauncher* launcher_ = nullptr;
  HookTarget hooks_;
  std::unique_ptr<Runner> runner_;
};

std::unique_ptr<Runner> CheckedTarget::open() { return std::make_unique<Worker>(*this); }

void CheckedTarget::note_cold(const Case& test_case, const Verdict& verdict, bool checks_warm) {
  const std::scoped_lock lock(mutex_);
  if (checks_warm) {
    ++checked_;
    covered_.insert(test_case.recipe.chain.begin(), test_case.recipe.chain.end());
    if (mode_ == Mode::sampled) confirmed_.insert(test_case.recipe.id());
  }
  // No time at all means that no hook fired.
  if (verdict.seconds <= 0) return;
  latencies_.push_back(verdict.seconds);
  if (verdict.seconds > slowest_.first) slowest_ = {verdict.seconds, test_case.recipe.id()};
}

bool CheckedTarget::note_warm(const Case& test_case, const Verdict& verdict) {
  const std::scoped_lock lock(mutex_);
  if (++warm_ <= checked_at_once || mode_ == Mode::both_ways) return true;
  const auto& chain = test_case.recipe.chain;
  const Unchecked unchecked{test_case.recipe, &*answers_.insert(answer_in(verdict)).first,
                            test_case.expected == Expected::deny};
  if (verdict.fault) failing_[stable_hash(test_case.recipe.id())] = unchecked.answer;
  if (const auto* seed = job_.cases.find_seed(test_case.recipe.seed); seed == nullptr || seed->is_bulk())
    return false;
  if (std::ranges::all_of(chain, is_envelope)) {
    required_.push_back(unchecked);
    return false;
  }
  bool wanted = false;
  for (const auto& link : chain)
    wanted |= ++candidate_counts_[{link, chain.size(), unchecked.dangerous}] <= candidates_per_transform;
  if (wanted) candidates_.push_back(unchecked);
  return false;
}

std::pair<const std::string*, bool> CheckedTarget::warm_failure(const Case& test_case) {
  const auto id = test_case.recipe.id();
  const std::scoped_lock lock(mutex_);
  const auto found = failing_.find(stable_hash(id));
  return {found == failing_.end() ? nullptr : found->second, confirmed_.contains(id)};
}

std::vector<CheckedTarget::Unchecked> CheckedTarget::choose_checks() {
  auto chosen = std::exchange(required_, {});
  std::erase_if(chosen, [&](const auto& entry) { return confirmed_.contains(entry.recipe.id()); });
  for (const auto& entry : chosen) covered_.insert(entry.recipe.chain.begin(), entry.recipe.chain.end());
  // A pair covers two transforms with one run, and a dangerous case goes deeper into the hook. Transforms
  // that are in few pairs choose first, which leaves the fewest without a partner.
  std::map<std::string, int> pairs;
  const auto is_open = [&](const auto& link) { return !covered_.contains(link); };
  for (const auto& entry : candidates_) {
    if (std::ranges::count_if(entry.recipe.chain, is_open) < 2) continue;
    for (const auto& link : entry.recipe.chain) ++pairs[link];
  }
  std::ranges::sort(candidates_, {}, [&](const auto& entry) {
    const auto& chain = entry.recipe.chain;
    return std::tuple(!entry.dangerous, std::min(pairs[chain.front()], pairs[chain.back()]),
                      entry.recipe.id());
  });
  for (const std::ptrdiff_t wanted : {2, 1}) {
    for (const auto& entry : candidates_) {
      const auto& chain = entry.recipe.chain;
      if (std::ranges::count_if(chain, is_open) < wanted) continue;
      covered_.insert(chain.begin(), chain.end());
      chosen.push_back(entry);
    }
  }
  return chosen;
}

void CheckedTarget::check() {
  const auto chosen = choose_checks();
  Progress progress;
  const auto drawing = progress.begin(chosen.size());
  Workers(*this, job_.options.run.jobs).for_each(chosen.size(), [&](Runner& runner, std::size_t index) {
    dynamic_cast<Worker&>(runner).run_cold(job_.cases.build(chosen[index].recipe).value(),
                                           chosen[index].answer);
    progress.advance(false);
  });
}

void CheckedTarget::describe(RunResult& result) {
  result.extra["execution"] = {{"warm", warm_}, {"checked_cold", checked_}};
  if (!obstacle_.empty())
    result.notes.push_back(std::format("Cases ran cold, since the hook {}.", obstacle_));
  if (latencies_.empty()) return;
  std::ranges::sort(latencies_);
  const auto percentile = [&](std::size_t share) {
    return milliseconds(latencies_[((latencies_.size() * share) + 99) / 100 - 1]);
  };
  result.latency = {latencies_.size(), percentile(50), percentile(99), percentile(100), slowest_.second};
}

}  // namespace guardfuzz
