#include <format>
#include <iostream>

#include "harness/commands/table.hpp"
#include "harness/hook/conceal.hpp"
#include "harness/hook/own_rules.hpp"
#include "harness/hook/scope.hpp"
#include "oracle/json_strings.hpp"
#include "targets/hook/hook_target.hpp"

namespace guardfuzz {
namespace {

class DiscoverCommand final : public Command {
 public:
  Options options() override {
    return without_trait(Trait::states_scope, without_trait(Trait::own_results, hook_.options()));
  }

  [[nodiscard]] std::string borrowed_table(const Arguments& /*arguments*/) const override { return "hook"; }

  int run(const Arguments& arguments) override {
    const Concealer concealer(hook_.seeds.given.own);
    concealer.guarding([&] { write_seeds(arguments, concealer); });
    return 0;
  }

 private:
  void write_seeds(const Arguments& arguments, const Concealer& concealer) const {
    HookJob job(hook_, arguments);
    learn_rules(job);
    HookTarget target(job.setup);
    Engine engine(job.cases, target, job.options.run);
    const auto scope = find_scope(job, engine);
    if (scope.stops_everything) throw Error("{}", scope.notes.at(0));
    if (job.setup.not_loaded) throw Error("{}", job.setup.not_loaded->account());

    for (const auto* seed : scope.seeds) {
      if (seed->topic == Seed::Topic::control) continue;
      auto row = seed_row(*seed);
      if (seed->rule) row["rule"] = seed->rule->text();
      change_strings(row, [&](const std::string& text) { return concealer.name(text); });
      std::cout << to_text(row) << '\n';
    }
    RunResult result{.notes = job.notes};
    report_rules(job, scope.seeds, result);
    for (const auto& finding : job.settings_findings)
      result.notes.push_back(
          std::format("{}: {}", finding.location.value_or(SourcePlace()).text(), finding.detail));
    for (const auto& note : result.notes) std::cerr << printable(concealer.name(note)) << '\n';
  }

  HookOptions hook_;
};

}  // namespace

std::unique_ptr<Command> make_discover_command() { return std::make_unique<DiscoverCommand>(); }

}  // namespace guardfuzz
