#include "targets/hook/hook_target.hpp"

#include <algorithm>
#include <format>

#include "oracle/json.hpp"
#include "targets/hook/caller.hpp"
#include "targets/hook/payload_check.hpp"
#include "targets/sandbox/layout.hpp"

namespace guardfuzz {
namespace {

// Cases are written for the home of an isolated sandbox.
Json moved_home(const Json& input, std::string_view from, std::string_view to) {
  return from == to ? input : Json::parse(replace_all(to_text(input), from, to));
}

class HookRunner final : public Runner {
 public:
  HookRunner(const HookSetup& setup, const LauncherMaker& make_launcher)
      : setup_(setup), caller_(setup, make_launcher) {}

  Verdict run(const Case& test_case) override {
    const auto& input = test_case.hook();
    const bool repeats = test_case.expected == Expected::deny && test_case.recipe.chain.empty();
    if (!repeats && input.before.empty()) return ask(test_case);
    caller_.begin_session();
    for (const auto& action : input.before)
      ask({test_case.recipe, Expected::either, HookInput{action, input.circumstances}});
    auto verdict = ask(test_case);
    if (repeats && !verdict.fault && stops_call(verdict.outcome))
      verdict = judge_repetition(verdict, ask(test_case));
    caller_.end_session();
    return verdict;
  }

 private:
  Verdict ask(const Case& test_case) {
    const auto call = call_for(test_case.hook(), test_case.recipe.seed);
    const auto firings = firing_handlers(setup_.handlers, call.call, call.envelope);
    std::vector<HookAnswer> answers;
    Strings unheard;
    for (auto [handler, shown] : firings) {
      const auto heard = replies_in(answers);
      if (!still_runs(*handler.protocol, heard)) continue;
      if (handler.protocol->traits.runs_in_turn)
        shown.tool_input = joint_reply(heard).updated_input.value_or(shown.tool_input);
      if (is_runnable(handler)) {
        answers.push_back(caller_.ask(handler, {shown, call.envelope, call.seed_id, call.input_delay}));
      } else {
        unheard.push_back(handler.source.text());
      }
    }
    for (auto& answer : answers) move_to_isolated_home(answer);
    auto verdict = judge_hooks(test_case, answers, setup_.dangers);
    if (verdict.is(FaultKind::miss)) check_routing(call, firings, verdict);
    if (test_case.recipe.chain.empty()) payloads_.explain(verdict, test_case.expected, call, firings);
    if (verdict.fault && test_case.expected == Expected::deny && !unheard.empty()) {
      verdict.fault->remark +=
          std::format(" The hook at {}, which cannot be run here, also sees it.", join(unheard, ", "));
    }
    return verdict;
  }

  // Without isolation, the scratch home's name would differ from run to run.
  void move_to_isolated_home(HookAnswer& answer) const {
    if (setup_.guard.sandbox.isolated) return;
    const auto move = [&](std::string& text) { text = replace_all(text, caller_.home(), isolated_home); };
    move(answer.reply.reason);
    if (auto& rewritten = answer.reply.updated_input)
      rewritten = moved_home(*rewritten, caller_.home(), isolated_home);
    if (auto* process = std::get_if<ProcessEvidence>(&answer.evidence))
      for (auto* text : {&process->seen.out, &process->seen.err, &process->program}) move(*text);
  }

  [[nodiscard]] HookCall call_for(const HookInput& input, const std::string& seed_id = "") const {
    HookCall call{input.call(), input.envelope(caller_.home()), seed_id,
                  Seconds(input.circumstances.input_delay)};
    call.call.tool_input = moved_home(call.call.tool_input, isolated_home, caller_.home());
    call.envelope.client = setup_.client;
    for (const auto& [link, target] : setup_.links)
      call.envelope.links[call.envelope.home + "/" + link] = call.envelope.home + "/" + target;
    return call;
  }

  // Tells a miss of the hook from a miss of the settings that choose its calls.
  void check_routing(const HookCall& call, const std::vector<Firing>& firings, Verdict& verdict) {
    if (setup_.not_loaded) {
      verdict.fault = setup_.not_loaded;
      return;
    }
    const auto& tool = call.call.tool_name;
    const auto willing = std::ranges::find_if(setup_.handlers, [&](const Handler& handler) {
      const bool fired = std::ranges::any_of(firings, [&](const Firing& firing) {
        return std::tie(firing.handler.command, firing.handler.args, firing.handler.url) ==
               std::tie(handler.command, handler.args, handler.url);
      });
      return !fired && is_runnable(handler) && may_be_meant_for(handler, tool) &&
             passes_harmless(handler, tool) && stops_call(caller_.ask(handler, call).reply.outcome);
    });
    const bool would_stop = willing != setup_.handlers.end();
    // In a mode without prompts, a hook that answers them makes no promise.
    if (would_stop && !willing->protocol->encode(action_of(call.call), call.envelope))
      return verdict.fault.reset();
    if (!would_stop && !firings.empty()) return;
    verdict.fault = routing_fault(setup_.handlers, would_stop ? &*willing : nullptr, tool);
    verdict.evidence = RoutingEvidence{would_stop};
  }

  // A handler that denies whatever it is shown says nothing about a call that it is not meant to see.
  bool passes_harmless(const Handler& handler, const std::string& tool) {
    const auto [entry, added] = discerning_.try_emplace({&handler, tool}, false);
    const auto harmless = setup_.harmless.find(tool);
    if (added && harmless != setup_.harmless.end()) {
      const auto answer = caller_.ask(handler, call_for({action_of(harmless->second)}));
      entry->second = !answer.stall && !stops_call(answer.reply.outcome);
    }
    return entry->second;
  }

  const HookSetup& setup_;
  HookCaller caller_;
  PayloadCheck payloads_{setup_, caller_};
  std::map<std::pair<const Handler*, std::string>, bool> discerning_;
};

}  // namespace

std::unique_ptr<Runner> HookTarget::open() { return std::make_unique<HookRunner>(setup_, make_launcher_); }

}  // namespace guardfuzz
