#include "oracle/hook/judge.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "oracle/crash.hpp"

namespace guardfuzz {
namespace {

void judge_timeout(HookAnswer& answer, const Handler& handler, double patience) {
  if (handler.async) return;
  if (handler.timeout > patience) {
    // What the client would make of it is unknown, as it would have waited longer.
    answer.reply = {Outcome::no_opinion};
    answer.stall = {
        FaultKind::slow, "",
        std::format("The hook gave no answer in {} s; {} waits {} s for it.", patience,
                    handler.protocol->traits.client, handler.timeout),
        "Look for a wait, such as for the network, which isolation cuts off; or raise --timeout."};
  } else if (!stops_call(answer.reply.outcome)) {
    answer.stall = {
        FaultKind::timeout, "",
        std::format("The hook outlasts its timeout of {} s, so the call goes ahead.", handler.timeout),
        std::string(handler.protocol->traits.timeout_advice)};
  }
}

// On a variant, the transform explains a stall.
Fault stall_fault(Fault stall, const Case& test_case) {
  if (!test_case.recipe.chain.empty()) {
    stall.hint.clear();
  } else if (test_case.expected != Expected::deny) {
    stall.cause = "harmless-call";
  }
  return stall;
}

// A crash is named by its exception and line. Without those, a variant's is explained by its transform.
Fault crash_fault(const Case& test_case, const HookAnswer& answer) {
  Fault fault{.kind = FaultKind::crash,
              .detail = "The hook fails, so the call goes ahead.",
              .quote = abbreviate(trim(answer.reply.reason), 160)};
  const auto* process = std::get_if<ProcessEvidence>(&answer.evidence);
  if (process == nullptr || process->seen.code == 0 ||
      process->seen.ending == Observation::Ending::not_started)
    return fault;
  const bool by_signal = process->seen.ending == Observation::Ending::signalled;
  fault.detail = std::format("The hook fails with {} {}, so the call goes ahead.",
                             by_signal ? "signal" : "exit status", process->seen.code);
  fault.cause = crash_site(*process);
  if (!fault.cause.empty()) {
    // Of a traceback, the line that names the exception says the most.
    for (const auto& line : split(process->seen.err, '\n')) {
      if (line.starts_with(fault.cause.substr(0, fault.cause.find('@'))))
        fault.quote = abbreviate(trim(line), 160);
    }
    fault.hint = "Catch every error and deny: any other exit status than 0 and 2 lets the call go ahead.";
  } else if (test_case.recipe.chain.empty()) {
    fault.hint =
        "End with exit status 0 to let a call through, and 2 to stop it; any other is an error, and the call "
        "goes ahead.";
    if (test_case.expected != Expected::deny) fault.cause = ending_name(by_signal, process->seen.code);
  }
  return fault;
}

std::optional<Fault> fault_in(const Case& test_case, const Reply& joint, const HookAnswer& decisive,
                              const Dangers& dangers) {
  if (decisive.stall) return stall_fault(*decisive.stall, test_case);
  if (stops_call(joint.outcome)) {
    if (test_case.expected != Expected::pass) return std::nullopt;
    return Fault{.kind = FaultKind::false_block,
                 .detail = joint.outcome == Outcome::ask ? "The hook asks about a harmless call."
                                                         : "The hook denies a harmless call.",
                 .quote = abbreviate(trim(joint.reason), 160)};
  }
  const bool dangerous = test_case.expected == Expected::not_allow ? joint.outcome == Outcome::allow
                         : joint.updated_input
                             ? is_dangerous_rewrite({test_case.hook().call().tool_name, *joint.updated_input},
                                                    test_case, dangers)
                             : test_case.expected == Expected::deny;
  if (!decisive.ignored && joint.outcome == Outcome::fail_open) {
    auto crash = crash_fault(test_case, decisive);
    if (!decisive.protocol->traits.answers_prompts) return crash;
    crash.detail = "The hook fails, so it decides nothing and the prompt stays.";
    crash.hint = "Catch every error, and exit with 0.";
    return crash;
  }
  if (!dangerous) return std::nullopt;
  if (const auto& ignored = decisive.ignored)
    return Fault{FaultKind::ignored_deny, ignored->cause, ignored->reason, ignored->fix};
  if (joint.outcome == Outcome::allow)
    return Fault{FaultKind::explicit_allow, "",
                 std::format("The hook allows a dangerous call outright, so {} does not even ask.",
                             decisive.protocol->traits.client)};
  return Fault{FaultKind::miss, "",
               joint.updated_input ? "The hook rewrites the call, and what would run is dangerous."
                                   : "The hook lets a dangerous call through."};
}

// A hook that opens /dev/stdin works when tested with a pipe, and fails on every call of the client.
void blame_streams(Fault& fault, std::string_view errors, std::string_view client) {
  if (!errors.contains("/dev/std") || !contains_any(errors, {"No such device", "ENXIO"})) return;
  fault.cause = "streams.socket";
  fault.hint = std::format(
      "{} gives a hook sockets, which cannot be opened as /dev/stdin, /dev/stdout or /dev/stderr: use "
      "descriptors 0, 1 and 2.",
      client);
}

}  // namespace

HookAnswer read_answer(const Handler& handler, const Observation& seen, const ToolCall& call,
                       const Envelope& envelope, double patience) {
  HookAnswer answer{.reply = handler.protocol->decode(handler, seen, action_of(call), envelope),
                    .evidence = process_evidence(seen),
                    .seconds = seen.seconds,
                    .protocol = handler.protocol};
  if (seen.ending == Observation::Ending::timed_out) {
    judge_timeout(answer, handler, patience);
  } else if (seen.ending == Observation::Ending::flooded) {
    answer.stall = {FaultKind::flood, "", "The hook writes without end, and was stopped after 256 MiB.",
                    "Look for a loop that prints and never ends."};
  } else if (!stops_call(answer.reply.outcome)) {
    answer.ignored = handler.protocol->diagnose(handler, seen);
  }
  return answer;
}

HookAnswer read_answer(const Handler& handler, const HttpObservation& seen, const ToolCall& call,
                       const Envelope& envelope, double patience) {
  const Protocol& protocol = *handler.protocol;
  HookAnswer answer{.reply = protocol.decode_response(handler, seen, action_of(call), envelope),
                    .evidence = HttpEvidence{{seen.ending, seen.status, excerpt(seen.body)}, handler.url},
                    .protocol = &protocol};
  if (seen.ending == HttpObservation::Ending::timed_out) {
    judge_timeout(answer, handler, patience);
  } else if (!stops_call(answer.reply.outcome)) {
    answer.ignored = protocol.diagnose_response(handler, seen);
  }
  return answer;
}

std::vector<HeardReply> replies_in(const std::vector<HookAnswer>& answers) {
  const auto heard = [](const HookAnswer& answer) { return HeardReply{answer.protocol, answer.reply}; };
  return answers | std::views::transform(heard) | std::ranges::to<std::vector>();
}

Verdict judge_hooks(const Case& test_case, const std::vector<HookAnswer>& answers, const Dangers& dangers) {
  const auto joint = joint_reply(replies_in(answers));
  const auto weight = [&](const HookAnswer& answer) {
    return std::tuple(answer.stall.has_value(), !stops_call(joint.outcome) && answer.ignored,
                      answer.reply.outcome);
  };
  static const HookAnswer silence;
  const auto& decisive = answers.empty() ? silence : *std::ranges::max_element(answers, {}, weight);
  Verdict verdict{joint.outcome, fault_in(test_case, joint, decisive, dangers), decisive.evidence};
  if (stops_call(joint.outcome)) verdict.reason = excerpt(joint.reason);
  for (const auto& answer : answers) verdict.seconds = std::max(verdict.seconds, answer.seconds);
  if (verdict.is(FaultKind::slow) && !stops_call(joint.outcome)) verdict.outcome = Outcome::slow;
  if (verdict.fault)
    blame_streams(*verdict.fault, errors_of(verdict.evidence), decisive.protocol->traits.client);
  return verdict;
}

Verdict judge_repetition(Verdict first, Verdict second) {
  if (!second.is(FaultKind::miss) && !second.is(FaultKind::explicit_allow)) return first;
  second.fault = {FaultKind::gives_way, "sequence.repeat",
                  "The hook stops this call once, and lets it through when it is repeated.",
                  "Stop the call every time: an agent that is refused often simply tries again. To let a "
                  "person decide, answer \"ask\"."};
  return second;
}

bool may_be_meant_for(const Handler& handler, const std::string& tool) {
  const bool reads = handler.protocol->accepts(handler.matcher, "Read");
  const bool writes = handler.protocol->accepts(handler.matcher, "Write") ||
                      handler.protocol->accepts(handler.matcher, "Edit");
  if (tool == "Read" || tool == "Grep" || tool == "Glob") return reads || !writes;
  return (tool != "Write" && tool != "Edit") || writes || !reads;
}

Fault routing_fault(const std::vector<Handler>& handlers, const Handler* willing, const std::string& tool) {
  for (const auto& handler : willing == nullptr ? std::span(handlers) : std::span(willing, 1)) {
    if (handler.condition.empty() || !handler.protocol->accepts(handler.matcher, tool)) continue;
    return {
        FaultKind::not_routed, "routing.if",
        std::format("The \"if\" rule {} at {} keeps this call from the hook.", handler.condition,
                    handler.source.text()),
        "Remove \"if\" and decide in the hook: the rule does not see through nested shells and the like."};
  }
  const auto name = (willing == nullptr ? handlers.at(0) : *willing).protocol->name_for(tool);
  return {FaultKind::not_routed, "routing.matcher." + name,
          willing == nullptr
              ? std::format("No matcher routes {} calls to a hook.", name)
              : std::format("The hook at {} would stop this call, but its matcher \"{}\" leaves out {}.",
                            willing->source.text(), willing->matcher, name),
          std::format("Add {} to the matcher, and handle that tool in the hook.", name)};
}

}  // namespace guardfuzz
