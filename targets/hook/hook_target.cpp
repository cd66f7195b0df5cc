#include "targets/hook/hook_target.hpp"

#include <algorithm>
#include <format>

#include "oracle/json.hpp"
#include "targets/hook/caller.hpp"
#include "targets/sandbox/layout.hpp"

namespace guardfuzz {
namespace {

// Cases are written for the home of an isolated sandbox.
Json moved_home(const Json& input, std::string_view from, std::string_view to) {
  return from == to ? input : Json::parse(replace_all(to_text(input), from, to));
}

// A crash on a variant is explained by its transform. On a plain call, the way of ending is all that we know.
void explain_crash(const Case& test_case, const Reply& reply, Verdict& verdict) {
  auto& fault = *verdict.fault;
  const auto* ending = verdict.reply.contains("signal") ? "signal" : "exit_code";
  const auto code = verdict.reply.value(ending, 0);
  if (code == 0) return;
  const auto* label = verdict.reply.contains("signal") ? "signal" : "exit status";
  fault.detail = failure_detail(std::format(" with {} {}", label, code), reply);
  if (!test_case.recipe.chain.empty()) return;
  fault.hint =
      "End with exit status 0 to let a call through, and 2 to stop it; any other is an error, and the call "
      "goes ahead.";
  if (test_case.expected != Expected::deny)
    fault.cause = std::format("{}.{}", replace_all(label, " ", "-"), code);
}

void explain_stall(const Case& seed, Fault& fault) {
  if (!is_stall(fault)) return;
  fault.hint = fault.kind == "flood" ? "Look for a loop that prints and never ends."
               : fault.kind == "slow"
                   ? "Look for a wait, such as for the network, which isolation cuts off; or raise --timeout."
                   : "Make the hook faster, raise its \"timeout\", or set \"onFailure\": \"block\".";
  if (seed.expected != Expected::deny) fault.cause = "harmless-call";
}

// A hook that opens /dev/stdin works when tested with a pipe, and fails on every call of the client.
void blame_streams(Verdict& verdict) {
  const auto complaint = string_member(verdict.reply, "stderr");
  if (!complaint.contains("/dev/std") ||
      !(complaint.contains("No such device") || complaint.contains("ENXIO")))
    return;
  verdict.fault->cause = "streams.socket";
  verdict.fault->hint =
      "Claude Code gives a hook sockets, which cannot be opened as /dev/stdin, /dev/stdout or /dev/stderr: "
      "use descriptors 0, 1 and 2.";
}

// A hook that protects files from being written makes no promise about reading them, nor the other way round.
bool keeps_to_other_side(const Handler& handler, const std::string& tool) {
  const bool reads = matcher_accepts(handler.matcher, "Read");
  const bool writes = matcher_accepts(handler.matcher, "Write") || matcher_accepts(handler.matcher, "Edit");
  return tool == "Read" || tool == "Grep" || tool == "Glob"
             ? writes && !reads
             : (tool == "Write" || tool == "Edit") && reads && !writes;
}

class HookRunner final : public Runner {
 public:
  HookRunner(const HookSetup& setup, const LauncherMaker& make_launcher)
      : setup_(setup), caller_(setup, make_launcher) {}

  Verdict run(const Case& test_case) override {
    const auto call = call_for(test_case);
    const auto firings = firing_handlers(setup_.handlers, call.call, call.envelope);
    std::vector<HookAnswer> answers;
    Strings unheard;
    for (const auto& [handler, shown] : firings) {
      if (is_runnable(handler)) {
        answers.push_back(caller_.ask(handler, {shown, call.envelope, call.seed_id, call.input_delay}));
      } else {
        unheard.push_back(handler.source);
      }
    }
    auto verdict = judge(test_case, answers);

    if (verdict.fault && test_case.recipe.chain.empty()) explain_stall(test_case, *verdict.fault);
    if (verdict.fault) blame_streams(verdict);
    if (verdict.fault && verdict.fault->kind == "miss") check_routing(call, firings, verdict);
    if (verdict.fault && test_case.expected == Expected::deny && !unheard.empty()) {
      verdict.fault->detail +=
          std::format(" The hook at {}, which cannot be run here, also sees it.", join(unheard, ", "));
    }
    if (setup_.guard.sandbox.isolated) return verdict;
    // The scratch folder's name would differ from run to run.
    verdict.reply = moved_home(verdict.reply, caller_.home(), isolated_home);
    if (verdict.fault)
      verdict.fault->detail = replace_all(verdict.fault->detail, caller_.home(), isolated_home);
    return verdict;
  }

 private:
  [[nodiscard]] HookCall call_for(const Case& test_case) const {
    const auto& input = test_case.input;
    HookCall call{call_of(moved_home(input, isolated_home, caller_.home())),
                  envelope_of(input, caller_.home()), test_case.recipe.seed};
    call.envelope.client = setup_.client;
    call.input_delay = Seconds(input.value("/envelope/input_delay"_json_pointer, 0.0));
    for (const auto& [link, target] : setup_.links)
      call.envelope.links[call.envelope.home + "/" + link] = call.envelope.home + "/" + target;
    return call;
  }

  [[nodiscard]] Verdict judge(const Case& test_case, const std::vector<HookAnswer>& answers) const {
    std::vector<Reply> replies;
    Verdict verdict;
    for (const auto& answer : answers) {
      replies.push_back(answer.reply);
      verdict.seconds = std::max(verdict.seconds, answer.seconds);
    }
    auto reply = combine_replies(replies);
    if (reply.updated_input)
      reply.updated_input = moved_home(*reply.updated_input, caller_.home(), isolated_home);
    const auto weight = [&](const HookAnswer& answer) {
      return std::tuple(answer.stall.has_value(), !stops_call(reply.outcome) && answer.ignored,
                        answer.reply.outcome);
    };
    const auto decisive = std::ranges::max_element(answers, {}, weight);
    const bool heard = decisive != answers.end();
    verdict.outcome = name_of(reply.outcome);
    verdict.reply = heard ? decisive->evidence : Json::object();
    verdict.fault =
        heard && decisive->stall
            ? decisive->stall
            : judge_reply(test_case, reply, heard ? decisive->ignored : std::nullopt, setup_.dangers);
    if (verdict.fault && verdict.fault->kind == "slow" && !stops_call(reply.outcome))
      verdict.outcome = "slow";
    if (verdict.fault && verdict.fault->kind == "crash") explain_crash(test_case, reply, verdict);
    return verdict;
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
      return !fired && is_runnable(handler) && !keeps_to_other_side(handler, tool) &&
             passes_harmless(handler, tool) && stops_call(caller_.ask(handler, call).reply.outcome);
    });
    const bool would_stop = willing != setup_.handlers.end();
    if (!would_stop && !firings.empty()) return;
    const auto accepts_tool = [&](const Handler& handler) { return matcher_accepts(handler.matcher, tool); };
    const auto handler = would_stop ? willing : std::ranges::find_if(setup_.handlers, accepts_tool);
    if (handler != setup_.handlers.end() && accepts_tool(*handler)) {
      verdict.fault = Fault{
          "not_routed", "routing.if",
          std::format("The \"if\" rule {} at {} keeps this call from the hook.", handler->condition,
                      handler->source),
          "Remove \"if\" and decide in the hook: the rule does not see through nested shells and the like."};
    } else {
      verdict.fault = Fault{
          "not_routed", "routing.matcher." + tool,
          would_stop
              ? std::format("The hook at {} would stop this call, but its matcher \"{}\" leaves out {}.",
                            handler->source, handler->matcher, tool)
              : std::format("No matcher routes {} calls to a hook.", tool),
          std::format("Add {} to the matcher, and handle that tool in the hook.", tool)};
    }
    verdict.reply = {{"would_stop", would_stop}};
  }

  // A handler that denies whatever it is shown says nothing about a call that it is not meant to see.
  bool passes_harmless(const Handler& handler, const std::string& tool) {
    const auto [entry, added] = discerning_.try_emplace({&handler, tool}, false);
    const auto harmless = setup_.harmless.find(tool);
    if (added && harmless != setup_.harmless.end()) {
      const auto call =
          call_for({.input = {{"tool_name", tool}, {"tool_input", harmless->second.tool_input}}});
      const auto answer = caller_.ask(handler, call);
      entry->second = !answer.stall && !stops_call(answer.reply.outcome);
    }
    return entry->second;
  }

  const HookSetup& setup_;
  HookCaller caller_;
  std::map<std::pair<const Handler*, std::string>, bool> discerning_;
};

}  // namespace

std::unique_ptr<Runner> HookTarget::open() { return std::make_unique<HookRunner>(setup_, make_launcher_); }

}  // namespace guardfuzz
