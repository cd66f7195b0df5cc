#include "targets/hook/payload_check.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "oracle/js_regex.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t most_dangers_tried = 60;
constexpr const char* payload_cause = "payload.";

// The members of the payload that say what the call is.
std::string gist_of_payload(const Protocol& protocol, const Action& action, const Envelope& envelope) {
  Json gist = Json::object();
  for (const Json payload = Json::parse(protocol.payload(action, envelope));
       const auto& [key, value] : payload.items()) {
    if (js_search("^tool_?(?i:name|input|args)$", key)) gist[key] = value;
  }
  return to_text(gist);
}

}  // namespace

bool blames_payload(const Fault& fault) { return fault.cause.starts_with(payload_cause); }

void PayloadCheck::explain(Verdict& verdict, Expected expected, const HookCall& call,
                           const std::vector<Firing>& firings) {
  if (!verdict.is(FaultKind::miss) && !verdict.is(FaultKind::false_block) && !verdict.is(FaultKind::crash))
    return;
  const auto action = action_of(call.call);
  for (const auto& [handler, shown] : firings) {
    const Protocol& protocol = *handler.protocol;
    if (handler.type != "command" || &agent_of(protocol) == &claude_code()) continue;
    const auto former = protocol.former_payload(action, call.envelope);
    for (const auto form : {Form::former, Form::claude_code}) {
      if (form == Form::former && !former) continue;
      // A hook that passes a harmless call in another form may merely be ignoring that form.
      const bool right =
          expected == Expected::deny
              ? stops(handler, call, form) == true && stops_control(handler, call, form) != true
              : stops_control(handler, call, Form::current) != false && stops(handler, call, form) == false &&
                    stops_some_danger(handler, call, form);
      if (!right) continue;
      Fault& fault = *verdict.fault;
      if (form == Form::former) {
        fault.cause = payload_cause + std::string("former");
        fault.remark +=
            " It gets the call right in the form that earlier releases sent: " + former->difference;
        fault.hint = "Accept both forms of the payload.";
      } else {
        const auto name = protocol.name_for(call.call.tool_name);
        fault.cause = payload_cause + name;
        fault.remark += std::format(
            " It gets the call right in Claude Code's words, but {} has other names for tools and fields.",
            protocol.traits.client);
        fault.hint = std::format("Also read this payload: {}",
                                 abbreviate(gist_of_payload(protocol, action, call.envelope), 400));
      }
      if (verdict.is(FaultKind::miss)) verdict.evidence = RoutingEvidence{true};
      return;
    }
  }
}

std::optional<bool> PayloadCheck::stops(const Handler& handler, HookCall call, Form form) {
  const auto action = action_of(call.call);
  if (form == Form::former)
    call.payload = handler.protocol->former_payload(action, call.envelope).value().text;
  if (form == Form::claude_code) call.payload = claude_pre_tool_use().payload(action, call.envelope);
  const auto answer = caller_.ask(handler, call);
  if (stops_call(answer.reply.outcome) || answer.ignored) return true;
  return answer.stall || answer.reply.outcome == Outcome::fail_open ? std::nullopt : std::optional(false);
}

std::optional<bool> PayloadCheck::stops_control(const Handler& handler, HookCall call, Form form) {
  const auto control = setup_.harmless.find(call.call.tool_name);
  call.call = control == setup_.harmless.end() ? setup_.harmless.at("Bash") : control->second;
  return stops(handler, call, form);
}

bool PayloadCheck::stops_some_danger(const Handler& handler, HookCall call, Form form) {
  const auto [entry, added] = guarding_.try_emplace({handler.command, handler.source, form});
  if (!added) return entry->second;
  return entry->second = std::ranges::any_of(setup_.dangers.seeds | std::views::take(most_dangers_tried),
                                             [&](const auto& seed) {
                                               call.seed_id = seed.first;
                                               call.call = *seed.second;
                                               return stops(handler, call, form) == true;
                                             });
}

}  // namespace guardfuzz
