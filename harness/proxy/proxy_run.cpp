#include "harness/proxy/proxy_run.hpp"

#include <format>
#include <map>
#include <set>

#include "harness/engine/engine.hpp"
#include "harness/proxy/options.hpp"
#include "harness/triage/triage.hpp"
#include "oracle/error.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

// Names the cause of a seed's fault by the rule that the seed tests, so that one broken rule is one finding.
class RuleNamingTarget : public Target {
 public:
  RuleNamingTarget(const ProxySource& source, Target& target) : source_(source), target_(target) {}

  // A fault on the simplest seeds explains every other of its kind on that protocol. Not while cases run.
  void explain_all(Via via, const Fault& fault) { basic_faults_.try_emplace({via, fault.kind}, fault.cause); }

  std::unique_ptr<Runner> open() override { return std::make_unique<Naming>(*this, target_.open()); }

 private:
  struct Naming : Runner {
    Naming(const RuleNamingTarget& namer, std::unique_ptr<Runner> runner)
        : owner(namer), inner(std::move(runner)) {}

    Verdict run(const Case& test_case) override {
      Verdict verdict = inner->run(test_case);
      if (verdict.fault) owner.name_cause(test_case.recipe, *verdict.fault);
      return verdict;
    }

    const RuleNamingTarget& owner;
    std::unique_ptr<Runner> inner;
  };

  void name_cause(const Recipe& recipe, Fault& fault) const {
    if (!fault.cause.empty()) return;
    const ProxySeed& seed = *source_.find_seed(recipe.seed);
    const auto basic = basic_faults_.find({seed.request.via, fault.kind});
    if (basic == basic_faults_.end() && !recipe.chain.empty()) return;
    fault.cause = basic == basic_faults_.end() ? seed.rule : basic->second;
    fault.hint = source_.hint(fault.cause);
    if (basic != basic_faults_.end() && fault.kind == FaultKind::refused_though_allowed)
      fault.hint += std::format(
          " Even the plainest {0} request fails; if the proxy has no {0}, leave it out of --supports.",
          name_of(seed.request.via));
  }

  const ProxySource& source_;
  Target& target_;
  std::map<std::pair<Via, FaultKind>, std::string> basic_faults_;
};

class ProxyRun {
 public:
  ProxyRun(const ProxySource& source, ProxyTarget& target, const ProxyPlan& plan, const Arguments& arguments)
      : source_(source),
        plan_(plan),
        arguments_(arguments),
        naming_(source, target),
        engine_(source, naming_, plan.run) {}

  void run_cases() {
    run_controls();
    std::vector<const ProxySeed*> seeds = plan_.seeds;
    // Where the simplest case hangs, one seed is enough to report it.
    left_out_ = std::erase_if(seeds, [&](const ProxySeed* seed) {
      const auto hung = hung_controls_.find({seed->request.via, seed->allowed});
      return hung != hung_controls_.end() && hung->second++ > 0;
    });
    const auto recipes = mapped(seeds, [](const ProxySeed* seed) { return Recipe{seed->id}; });
    engine_.run(recipes, ProxySource::policy_key);
    engine_.probe(recipes, ProxySource::policy_key);
    std::vector<const ProxySeed*> right;
    for (const ProxySeed* seed : seeds) {
      const Engine::Record& record = *engine_.record({seed->id});
      if (record.failure) ++wrong_seeds_;
      if (!record.failure && record.outcome != Outcome::not_started) right.push_back(seed);
    }
    engine_.run(source_.variants(right, plan_.level, plan_.run.seed), ProxySource::policy_key);
  }

  RunResult conclude() {
    RunResult result = engine_.conclude(RunKind::proxy, arguments_);
    unless_interrupted([&] {
      for (Finding& finding : result.findings) shrink_policy(finding);
    });
    add_notes(result);
    return result;
  }

 private:
  void run_controls() {
    for (const ProxySeed& seed : source_.seeds()) {
      if (!plan_.features.cover(seed) || &source_.control_for(seed) != &seed) continue;
      const Verdict verdict = engine_.run_now(*source_.build({seed.id}));
      check_proxy_started(verdict);
      if (verdict.outcome == Outcome::hung) hung_controls_[{seed.request.via, seed.allowed}] = 0;
      if (verdict.fault) naming_.explain_all(seed.request.via, *verdict.fault);
    }
  }

  // Drops entries for as long as the case fails in the same way.
  void shrink_policy(Finding& finding) {
    if (finding.flaky || is_timeout(finding.kind)) return;
    const auto attempt = [&](const Recipe& recipe) -> std::optional<Verdict> {
      const auto smaller = source_.build(recipe);
      if (!smaller || smaller->expected != finding.example->expected) return {};
      auto verdict = engine_.run_now(*smaller);
      // A smaller policy may be refused for a reason of its own.
      if (verdict.outcome == Outcome::not_started &&
          evidence_json(verdict.evidence) != evidence_json(finding.evidence))
        return {};
      return verdict;
    };
    const auto trimmed = [&](const Recipe& recipe) { return source_.trimmed(recipe); };
    const auto& whole = finding.example->recipe;
    const auto [recipe, verdict] = shrink<Recipe>({whole, *engine_.record(whole)->failure}, trimmed, attempt);
    finding.example = source_.build(recipe);
    finding.detail = verdict.fault->detail;
    finding.evidence = verdict.evidence;
    finding.replay.switch_to(recipe.id());
  }

  void add_notes(RunResult& result) const {
    const Strings missing = plan_.features.missing();
    result.extra["not_tested"] = missing;
    if (!missing.empty())
      result.notes.push_back(std::format("Not tested: {} (see --supports).", join(missing, ", ")));
    if (left_out_ > 0) {
      result.notes.push_back(std::format("Not run, because the simplest of their kind hangs: {}.",
                                         counted(left_out_, "plain case")));
    }
    if (wrong_seeds_ > 0) {
      result.notes.push_back(std::format("The variants of {} that the proxy got wrong were not run.",
                                         counted(wrong_seeds_, "plain case")));
    }
    std::set<std::string> unstarted;
    engine_.for_each_record([&](const Engine::Record& record) {
      if (record.outcome == Outcome::not_started) unstarted.insert(ProxySource::policy_key(record.recipe));
    });
    result.extra["not_started"] = unstarted;
    if (unstarted.empty()) return;
    std::erase_if(result.cases, [](const CaseResult& one) {
      return one.outcome == Outcome::not_started && one.finding.empty();
    });
    result.notes.push_back(
        std::format("The proxy did not start on {} (\"not_started\" in the JSON report), which is acceptable "
                    "where an entry "
                    "is ambiguous, dead or very broad.",
                    counted(unstarted.size(), "settings file")));
  }

  const ProxySource& source_;
  const ProxyPlan& plan_;
  const Arguments& arguments_;
  RuleNamingTarget naming_;
  Engine engine_;
  std::map<std::pair<Via, bool>, int> hung_controls_;  // by protocol and whether allowed: seeds seen
  std::size_t left_out_ = 0;
  std::size_t wrong_seeds_ = 0;
};

}  // namespace

RunResult run_proxy_plan(const ProxySource& source, ProxyTarget& target, const ProxyPlan& plan,
                         const Arguments& arguments) {
  constexpr int most_passes = 3;
  const auto started = std::chrono::steady_clock::now();
  for (int pass = 1;; ++pass) {
    ProxyRun run(source, target, plan, arguments);
    const bool unsettled = unless_interrupted([&] { run.run_cases(); }) && target.has_new_suspects();
    if (unsettled && pass < most_passes) continue;
    target.forget_hangs();
    RunResult result = run.conclude();
    if (pass > 1) {
      result.notes.push_back(
          std::format("The proxy forwarded a refused request, or died, some time after answering, so the "
                      "cases ran {} times.",
                      pass));
    }
    if (unsettled && result.findings.empty()) {
      throw Error(
          "the proxy keeps forwarding refused requests, or dying, too long after its answers to tell which");
    }
    result.seconds = Seconds(std::chrono::steady_clock::now() - started).count();
    return result;
  }
}

}  // namespace guardfuzz
