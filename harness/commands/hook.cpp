#include <algorithm>
#include <iostream>

#include "harness/audit/stopping_rules.hpp"
#include "harness/commands/commands.hpp"
#include "harness/hook/agents.hpp"
#include "harness/hook/conceal.hpp"
#include "harness/hook/confirm.hpp"
#include "harness/hook/execution.hpp"
#include "harness/hook/fixes/places.hpp"
#include "harness/hook/fixes/remedies.hpp"
#include "harness/hook/last_run.hpp"
#include "harness/hook/own_rules.hpp"
#include "harness/hook/plan.hpp"
#include "harness/hook/rule_files.hpp"
#include "harness/hook/scope.hpp"
#include "harness/hook/setup_check.hpp"
#include "harness/hook/suites.hpp"
#include "harness/output/baseline.hpp"
#include "harness/output/publish.hpp"
#include "oracle/error.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

class HookCommand final : public TargetCommand {
 public:
  Options options() override {
    auto all = hook_.options();
    all.append_range(execution_.options());
    all.push_back(switch_option(
        "strict-helpers", "fail, not just note, if the hook lets calls through without jq or its rule file",
        strict_helpers_, {Trait::whole_run}));
    all.push_back(confirm_option(client_path_));
    all.append_range(output_.options());
    return all;
  }

  int run(const Arguments& arguments) override {
    const Concealer concealer(hook_.seeds.given.own);
    return concealer.guarding([&] {
      if (!client_path_.empty() && !hook_.guard.guard.sandbox.isolated)
        throw Error("--confirm-with runs the client only in isolation; leave out --no-isolation");
      if (!client_path_.empty() && &hook_.seeds.protocol() != &claude_pre_tool_use())
        throw Error(
            "--confirm-with replays only Claude Code's PreToolUse hooks; `guardfuzz calibrate` checks the "
            "others' rules");
      const auto client = client_path_.empty() ? std::nullopt : std::optional(locate_client(client_path_));
      const auto pinned = baseline_seeds(output_);
      // A baseline of the first catalogue knows no PermissionRequest hook until it is updated, and the client
      // replays none.
      const bool first_catalogue =
          !output_.baseline.empty() && !output_.update_baseline &&
          Baseline::parse(read_file(output_.baseline), output_.baseline).catalogue == 1;
      if ((first_catalogue || client) && hook_.seeds.agent == &claude_code() && hook_.seeds.event.empty())
        hook_.seeds.event = "PreToolUse";
      // Under a baseline, the first failing case is most likely an accepted one.
      hook_.run.announces = output_.baseline.empty();
      concealer.conceal(output_.exceptions);
      hook_.run.exceptions = output_.exceptions;
      // A baseline and the shards of a run each need every case.
      hook_.seeds.exhaustive |= !output_.baseline.empty() || output_.update_baseline || hook_.run.shards > 1;
      const auto started = std::chrono::steady_clock::now();
      HookJob job(hook_, arguments);
      if (hook_.run.announces) retry_last_failures(job, concealer);
      const auto rows = baseline_discoveries(output_);
      learn_rules(
          job, rows.transform([&](const auto& kept) { return PinnedSeeds{kept, output_.update_baseline}; }));
      auto result = execute_hook_job(job, execution_, pinned, output_.update_baseline);
      unless_interrupted([&] {
        for (const auto check : {check_helpers, check_rule_files})
          result.findings.append_range(
              check(job, result, strict_helpers_ ? Severity::error : Severity::note));
        result.notes.append_range(other_agents_note(job, result));
        sort_findings(result.findings);
        if (hook_.seeds.agent == &claude_code()) note_stopping_rules(result, hook_.source.scopes);
        find_remedies(job, result);
        if (client) confirm_findings(result, *client, job.setup);
      });
      result.sources = marked_sources(job, result);
      result.seconds = Seconds(std::chrono::steady_clock::now() - started).count();
      concealer.conceal(result, job.cases);
      remember_failures(job, result);
      return publish(std::move(result), output_);
    });
  }

  std::pair<Case, Verdict> replay(const std::string& case_id, const Arguments& arguments) override {
    const Concealer concealer(hook_.seeds.given.own);
    return concealer.guarding([&] {
      auto options = hook_;
      options.seeds.selected = {"*"};
      options.seeds.discover = true;
      HookJob job(options, arguments);
      if (!job.cases.find(case_id)) {
        learn_rules(
            job, baseline_discoveries(output_).transform([](const auto& kept) { return PinnedSeeds{kept}; }));
      }
      auto test_case = job.cases.find(case_id);
      if (!test_case)
        throw Error("there is no case '{}' with these options; copy the whole replay command from the report",
                    case_id);

      HookTarget target(job.setup);
      const auto runner = target.open();
      const auto control = runner->run(*job.cases.build({"control.pwd"}));
      if (control.fault && !options.source.takes_away()) check_setup(control.evidence);
      auto verdict = runner->run(*test_case);
      if (verdict.fault && verdict.fault->hint.empty())
        verdict.fault->hint = job.cases.hint_for(test_case->recipe);
      Fault none;
      concealer.conceal(*test_case, verdict.fault ? *verdict.fault : none, verdict.evidence,
                        concealer.with_stand_ins(job.cases));
      auto envelope = test_case->hook().envelope();
      envelope.client = job.setup.client;
      test_case->input =
          Json::parse(job.protocol_for(test_case->hook()).payload(test_case->hook().action, envelope));
      return std::pair(*test_case, verdict);
    });
  }

  void generate(const std::function<void(const Case&)>& emit) override {
    const auto cases = make_hook_cases(hook_.seeds, hook_.run.seed);
    std::vector<const Seed*> seeds;
    for (const auto& seed : cases.seeds()) {
      // What is right for an unlisted host depends on the guard.
      if (seed.topic != Seed::Topic::control && seed.topic != Seed::Topic::unguarded &&
          !(seed.optional && seed.names_unlisted_host))
        seeds.push_back(&seed);
    }
    for (const auto& note : agent_notes(cases, {})) std::cerr << note << '\n';
    // A case file stays in Claude Code's words, so what another protocol sends is written beside the call.
    const auto emit_built = [&](const Recipe& recipe) {
      auto built = *cases.build(recipe);
      if (&cases.protocol() != &claude_pre_tool_use()) {
        auto input = input_json(built.input);
        input["payload"] =
            Json::parse(cases.protocol().payload(built.hook().action, built.hook().envelope()));
        built.input = std::move(input);
      }
      emit(built);
    };
    for (const auto* seed : seeds) emit_built({seed->id});
    VariantPlan plan(cases, seeds, hook_.seeds.level);
    for (std::size_t seed = 0; seed < plan.seeds(); ++seed) {
      for (const auto& recipe : plan.take(seed)) {
        throw_if_interrupted();
        if (cases.stands_alone(recipe)) emit_built(recipe);
      }
    }
  }

 private:
  HookOptions hook_;
  ExecutionOptions execution_;
  bool strict_helpers_ = false;
  std::string client_path_;
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<TargetCommand> make_hook_command() { return std::make_unique<HookCommand>(); }

}  // namespace guardfuzz
