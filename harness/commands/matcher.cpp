#include <algorithm>

#include "harness/cli/replay_command.hpp"
#include "harness/cli/run_options.hpp"
#include "harness/commands/commands.hpp"
#include "harness/engine/workers.hpp"
#include "harness/matcher/property_run.hpp"
#include "harness/output/publish.hpp"
#include "oracle/choice.hpp"
#include "oracle/crash.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

class MatcherCommand final : public TargetCommand {
 public:
  Options options() override {
    const auto set_kind = [this](const std::string& text) {
      static const Strings kinds{"host", "value"};
      about_hosts_ = choose_by_name(kinds, text) == "host";
    };
    Options table{{"kind",
                   "KIND",
                   "what the matcher judges: host (the default) or value",
                   set_kind,
                   {Trait::chooses_cases}},
                  {"property",
                   "NAME",
                   "check only this property",
                   [this](const std::string& name) { named_.push_back(&matcher_property(name)); },
                   {Trait::repeatable, Trait::chooses_cases}},
                  number_option("count", "cases for each property (default 10000)", count_, 1, 1000000,
                                {Trait::chooses_cases})};
    table.append_range(run_.options());

    table.append_range(guard_.options());
    table.append_range(output_.options());
    return table;
  }

  int run(const Arguments& arguments) override {
    const auto started = std::chrono::steady_clock::now();
    const auto command = command_of(arguments);
    auto result = run_.start_result(RunKind::matcher, arguments);
    for (auto& part : check_all(command)) {
      std::ranges::move(part.cases, std::back_inserter(result.cases));
      std::ranges::move(part.findings, std::back_inserter(result.findings));
      std::ranges::move(part.notes, std::back_inserter(result.notes));
    }
    for (auto& finding : result.findings)
      finding.replay = replay_command(RunKind::matcher, finding.example->recipe.id(), arguments);
    sort_findings(result.findings);
    result.seconds = Seconds(std::chrono::steady_clock::now() - started).count();
    return publish(std::move(result), output_);
  }

  std::pair<Case, Verdict> replay(const std::string& case_id, const Arguments& arguments) override {
    const auto named = MatcherCase::named(case_id, run_.seed);
    const auto command = command_of(arguments);
    MatcherProgram program(command, Seconds(run_.timeout));
    auto verdict = judge_matcher_cases(program, {&named, 1}).front();
    if (verdict.fault && verdict.fault->hint.empty())
      verdict.fault->hint = matcher_property(split(case_id, '/').front()).hint;
    return {named.as_case(), verdict};
  }

  void generate(const std::function<void(const Case&)>& emit) override {
    for (const auto* const property : chosen()) {
      for (const auto& each : cases_of(*property)) emit(each.as_case());
    }
  }

 private:
  [[nodiscard]] GuardCommand command_of(const Arguments& arguments) const {
    if (arguments.guard.empty()) throw Error("give the matcher's command after --");
    return guard_.located(arguments.guard);
  }

  [[nodiscard]] std::vector<const MatcherProperty*> chosen() const {
    std::vector<const MatcherProperty*> properties;
    for (const auto& property : matcher_properties()) {
      if (named_.empty() ? property.about_hosts == about_hosts_ : std::ranges::contains(named_, &property))
        properties.push_back(&property);
    }
    return properties;
  }

  [[nodiscard]] std::vector<MatcherCase> cases_of(const MatcherProperty& property) const {
    std::vector<MatcherCase> cases;
    for (auto number = run_.shard; number <= count_; number += run_.shards)
      cases.push_back(MatcherCase::numbered(property, run_.seed, number));
    return cases;
  }

  // Most properties ask only for refusals, so a matcher must first allow the plainest thing.
  static void run_control(MatcherProgram program, bool about_hosts) {
    const auto question = to_text(about_hosts ? question_json(HostQuestion{{"a.test"}, {}, "a.test", 443})
                                              : question_json(ValueQuestion{{"jo@a.test"}, {}, "hello"}));
    const auto answers = program.ask({&question, 1});
    if (answers.breakdown) {
      const auto& fault = *answers.breakdown;
      const bool other_kind = about_hosts && fault.kind == FaultKind::crash && !answers.misses_code;
      throw Error("the matcher does not answer {}\n{}{}{}", question, fault.detail,
                  fault.kind == FaultKind::bad_reply ? "\n" + fault.hint : "",
                  other_kind ? "\nFor a value matcher, give --kind value." : "");
    }
    if (!answers.allowed.front())
      throw Error("the matcher refuses even {}, so its refusals show nothing", question);
  }

  [[nodiscard]] std::vector<RunResult> check_all(const GuardCommand& command) const {
    const auto properties = chosen();
    for (const bool about_hosts : {true, false}) {
      if (std::ranges::contains(properties, about_hosts, &MatcherProperty::about_hosts))
        run_control(MatcherProgram(command, Seconds(run_.timeout)), about_hosts);
    }
    std::vector<RunResult> parts(properties.size());
    parallel_for(run_.jobs, properties.size(), [&](std::size_t /*job*/, std::size_t at) {
      MatcherProgram program(command, Seconds(run_.timeout));
      parts[at] = check_property(program, *properties[at], cases_of(*properties[at]));
    });
    return parts;
  }

  bool about_hosts_ = true;
  std::vector<const MatcherProperty*> named_;
  std::uint64_t count_ = 10000;
  RunOptions run_{.timed = "for one run of the program"};
  GuardOptions guard_;
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<Command> make_matcher_command() { return std::make_unique<MatcherCommand>(); }

}  // namespace guardfuzz
