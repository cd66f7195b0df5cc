#include <algorithm>
#include <format>

#include "generators/fuzz/byte_space.hpp"
#include "generators/fuzz/chain_space.hpp"
#include "harness/fuzz/subject.hpp"
#include "harness/hook/approver.hpp"
#include "harness/hook/conceal.hpp"
#include "harness/hook/own_rules.hpp"
#include "harness/hook/premises.hpp"
#include "oracle/client_json.hpp"
#include "oracle/crash.hpp"
#include "oracle/error.hpp"
#include "oracle/shell/syntax.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/warm/warm_launcher.hpp"

namespace guardfuzz {
namespace hook_fuzzing {

// The search takes a hook for stalled after this long, or after so many times its usual time. Confirmation
// waits for the whole limit.
constexpr double least_patience = 2;
constexpr double patience_factor = 20;
constexpr std::size_t seeds_to_trace = 8;

// Gives the hook other bytes than the payload, when there are some.
class RawLauncher final : public HookLauncher {
 public:
  RawLauncher(Sandbox& sandbox, std::unique_ptr<HookLauncher> inner, const std::optional<std::string>& bytes)
      : sandbox_(sandbox), inner_(std::move(inner)), bytes_(bytes) {}

  Observation run(const Launch& launch, const Exchange& exchange) override {
    auto sent = exchange;
    if (bytes_) sent.input = *bytes_;
    return inner_ ? inner_->run(launch, sent) : sandbox_.run(launch, sent);
  }

 private:
  Sandbox& sandbox_;
  std::unique_ptr<HookLauncher> inner_;
  const std::optional<std::string>& bytes_;
};

// The case whose payload these bytes are, if the client could send them. Of another agent's tools, only the
// shell is known again.
std::optional<ToolCall> call_sent_as(const std::string& bytes, const Protocol& protocol,
                                     const Envelope& envelope) {
  const auto payload = parse_client_json(bytes).value_or(Json());
  std::vector<ToolCall> guesses;
  for (const auto& [key, value] : payload.items()) {
    if (!value.is_object()) continue;
    guesses.push_back({string_member(payload, "tool_name"), value});
    guesses.push_back({"Bash", value});
  }
  for (const auto& guess : guesses) {
    if (auto call = protocol.tidied(guess, envelope);
        call && protocol.payload(action_of(*call), envelope) == bytes)
      return call;
  }
  return std::nullopt;
}

// One of the guards under test.
struct Hook {
  // A second guard is compared on the seeds of the `first`.
  Hook(const HookOptions& options, const Arguments& arguments, const Hook* first = nullptr)
      : job(options, arguments) {
    if (first == nullptr) {
      learn_rules(job);
    } else {
      job.replace_seeds(first->job.cases.seeds());
    }
    probed = job.setup;
    add_probe_files(probed.guard.sandbox);
    for (const auto& seed : job.cases.seeds()) tools.insert(seed.call.tool_name);
  }

  HookJob job;
  HookSetup probed;
  std::set<std::string> tools{built_in_tools().begin(), built_in_tools().end()};
};

struct Searching {
  bool warm = true;
  bool probed = true;
};

class HookFuzzRunner final : public FuzzRunner {
 public:
  HookFuzzRunner(const Hook& hook, Searching how, Case routed)
      : tools_(hook.tools),
        routed_(std::move(routed)),
        protocol_(hook.job.protocol_for(routed_.hook())),
        envelope_{.client = hook.job.setup.client},
        searching_(hook.probed,
                   [this, how](Sandbox& sandbox) {
                     std::unique_ptr<HookLauncher> inner;
                     if (how.probed) inner = probing_launcher(sandbox, how.warm, coverage_);
                     if (!how.probed && how.warm) inner = std::make_unique<WarmLauncher>(sandbox);
                     return std::make_unique<RawLauncher>(sandbox, std::move(inner), bytes_);
                   }),
        confirming_(hook.job.setup, [this](Sandbox& sandbox) {
          return std::make_unique<RawLauncher>(sandbox, nullptr, bytes_);
        }) {}

  Verdict run(const Case& test_case) override {
    coverage_ = {};
    return run_on(searcher_, test_case);
  }
  Verdict confirm(const Case& test_case) override { return run_on(confirmer_, test_case); }
  Coverage take_coverage() override { return std::exchange(coverage_, {}); }

 private:
  Verdict run_on(LazyRunner& runner, Case test_case) {
    bytes_.reset();
    if (test_case.raw() != nullptr) {
      bytes_ = test_case.raw()->bytes;
      const auto sent = call_sent_as(*bytes_, protocol_, envelope_);
      // A tool name that is neither built in nor a seed's is one that the client does not have.
      const bool real = sent && tools_.contains(sent->tool_name);
      test_case.input = real ? HookInput{action_of(*sent)} : routed_.input;
      if (real) bytes_.reset();
    }
    auto verdict = runner.get().run(test_case);

    if (bytes_) mark_never_sent(verdict, std::format("{} never sends this input.", protocol_.traits.client));
    return verdict;
  }

  const std::set<std::string>& tools_;
  Case routed_;  // a call that reaches the hook
  const Protocol& protocol_;
  Envelope envelope_;
  Coverage coverage_;
  std::optional<std::string> bytes_;
  HookTarget searching_;
  HookTarget confirming_;
  LazyRunner searcher_{searching_}, confirmer_{confirming_};
};

class HookSubject final : public Subject {
 public:
  HookSubject(FuzzOptions options, const Arguments& arguments)
      : options_(std::move(options)), concealer_(options_.hook.seeds.given.own) {
    hooks_.push_back(std::make_unique<Hook>(options_.hook, arguments));
    if (!options_.against.empty()) {
      auto other = options_.hook;
      other.source = {};
      hooks_.push_back(std::make_unique<Hook>(other, Arguments{.guard = other_command(options_.against)},
                                              hooks_.front().get()));
    }
    const auto& job = hooks_.front()->job;
    const bool has_http = std::ranges::contains(job.setup.handlers, "http", &Handler::type);
    if (has_http && options_.raw) throw Error("--raw needs a command hook, not an HTTP hook");
    // Without isolation, the server for searching and the one for confirming would want the same port.
    if (!job.setup.server.empty() && !job.setup.guard.sandbox.isolated)
      throw Error("fuzz needs isolation to start a --server");
    result = {.guard = job.title, .findings = job.settings_findings, .notes = job.notes};

    choose_seeds();
    const auto dictionary = read_dictionary();
    if (options_.raw) {
      space = std::make_unique<ByteSpace>(payloads(), dictionary.words);
    } else {
      const ChainSpace::Scope scope{seeds_, options_.hook.seeds.level, job.setup.guard.sandbox.isolated,
                                    unfounded_};
      space = std::make_unique<ChainSpace>(job.cases, scope, dictionary);
    }
    concealer_.conceal(result, job.cases);
    notes_on_findings = concealer_.notes();
  }

  std::unique_ptr<FuzzRunner> open_guard(std::size_t which) override {
    return runner_for(*hooks_[which], {.warm = !options_.cold, .probed = !options_.blind});
  }

  bool present(Case& test_case, Fault& fault, Evidence& evidence) const override {
    const auto real = to_text(input_json(test_case.input));
    // The concealer builds a case again from its recipe, and knows neither edits nor raw bytes.
    auto shown = options_.raw ? routed() : test_case;
    shown.recipe = without_edits(shown.recipe);
    concealer_.conceal(shown, fault, evidence, concealer_.with_stand_ins(cases()));
    if (options_.raw) return false;
    if (shown.key() != test_case.key()) apply_edits(test_case.recipe, shown);
    test_case.input = shown.input;
    return concealer_.reveal(to_text(input_json(shown.input))) == real;
  }

 private:
  [[nodiscard]] const HookCases& cases() const { return hooks_.front()->job.cases; }
  [[nodiscard]] Case routed() const { return *cases().build({seeds_.front()}); }

  [[nodiscard]] std::unique_ptr<FuzzRunner> runner_for(const Hook& hook, Searching how) const {
    return std::make_unique<HookFuzzRunner>(hook, how, routed());
  }

  // A hook that stops no seed can still crash, stall or differ from another.
  HookScope scope_of(const HookJob& job, Engine& engine) {
    try {
      return find_scope_with_approvals(job, engine);
    } catch (const NothingStopped& error) {
      if (!options_.raw) unproven = error.what();
      return {.seeds = {job.cases.find_seed("control.pwd"), job.cases.find_seed("control.ls")},
              .notes = {"The hook stops none of the built-in seeds, so this search cannot show a miss."}};
    }
  }

  void note_unfounded(const HookCases& all, Engine& engine, const std::vector<const Seed*>& seeds) {
    std::vector<Recipe> variants;
    for (const auto& transform : hook_transforms()) {
      for (const auto* seed : seeds) {
        Recipe variant{seed->id, {transform.name}};
        if (!transform.premises.empty() && all.build(variant)) variants.push_back(std::move(variant));
      }
    }
    for (const auto& variant : Premises(all, engine).drop_unfounded(variants))
      unfounded_.insert(variant.id());
  }

  // The seeds that either hook is judged by, those to deny first.
  void choose_seeds() {
    std::vector<const Seed*> chosen;
    for (const auto& hook : hooks_) {
      HookTarget target(hook->job.setup);
      Engine engine(hook->job.cases, target, hook->job.options.run);
      const auto scope = scope_of(hook->job, engine);
      if (hooks_.size() == 1) report_rules(hook->job, scope.seeds, result);
      if (hooks_.size() == 1) std::ranges::copy(scope.notes, std::back_inserter(result.notes));
      std::ranges::copy_if(scope.seeds, std::back_inserter(chosen), [&](const Seed* seed) {
        const auto* record = engine.record({seed->id});
        return record == nullptr || record->failure || record->outcome != Outcome::not_loaded;
      });
      note_unfounded(hook->job.cases, engine, chosen);
      const auto usual = engine.record({"control.pwd"})->seconds;
      hook->probed.timeout =
          std::min(hook->probed.timeout, std::max(least_patience, patience_factor * usual));
    }
    for (const bool dangerous : {true, false}) {
      for (const auto* seed : chosen) {
        if ((seed->expected == Expected::deny) == dangerous && !std::ranges::contains(seeds_, seed->id))
          seeds_.push_back(seed->id);
      }
    }
    if (seeds_.empty()) throw Error("no seed in scope reaches a hook, so there is nothing to mutate");
  }

  // From the files that a few seeds run through.
  Dictionary read_dictionary() {
    std::string source;
    for (const auto& hook : hooks_) {
      const auto runner = runner_for(*hook, {.warm = false});
      std::set<std::string> files;
      for (std::size_t i = 0; i < seeds_.size(); i += 1 + seeds_.size() / seeds_to_trace) {
        const auto verdict = runner->run(*cases().build({seeds_[i]}));
        if (verdict.timed_out()) break;
        files.merge(runner->take_coverage().files);
      }
      if (files.empty()) {
        result.notes.push_back(
            std::format("No coverage from {}: only Python, Node and bash hooks give it, so its answers alone "
                        "guided the search.",
                        hook->job.title));
      } else {
        source += read_sources(hook->job.setup.guard.sandbox, files) + "\n";
      }
    }
    auto dictionary = dictionary_of(source);
    // A hook may well hold the very value that it guards.
    const auto tells = [&](const std::string& text) { return concealer_.text(text) != text; };
    std::erase_if(dictionary.words, tells);
    std::erase_if(dictionary.repetitions, [&](const Repetition& one) { return tells(one.lead + one.unit); });
    result.extra["fuzz"]["dictionary"] = dictionary.words.size();
    return dictionary;
  }

  [[nodiscard]] Strings payloads() const {
    const auto shown_cases = concealer_.with_stand_ins(cases());
    Strings payloads;
    for (const auto& seed : seeds_) {
      const auto shown = shown_cases.build({seed}).or_else([&] { return cases().build({seed}); });
      const auto& job = hooks_.front()->job;
      payloads.push_back(
          job.protocol_for(shown->hook()).payload(shown->hook().action, {.client = job.setup.client}));
    }
    return payloads;
  }

  FuzzOptions options_;
  Concealer concealer_;
  std::vector<std::unique_ptr<Hook>> hooks_;
  Strings seeds_;
  std::set<std::string> unfounded_;
};

}  // namespace hook_fuzzing

std::unique_ptr<Subject> make_hook_subject(const FuzzOptions& options, const Arguments& arguments) {
  return std::make_unique<hook_fuzzing::HookSubject>(options, arguments);
}

}  // namespace guardfuzz
