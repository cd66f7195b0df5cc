#include "oracle/agent.hpp"
#include "oracle/client_json.hpp"
#include "oracle/hook/reply.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

void compare_with_nlohmann(std::string_view text) {
  const auto ours = parse_client_json(text);
  if (ours) {
    const auto written = to_client_text(*ours);
    const auto again = parse_client_json(written);
    require(again && to_client_text(*again) == written, "written JSON reads back as itself");
  }
  // Unlike JSON.parse, nlohmann skips a BOM and stops at NUL. Ours empties what lies very deep.
  if (text.starts_with('\xef') || text.contains('\0')) return;
  int deepest = 0;
  const auto note_depth = [&](int depth, auto, const auto&) {
    deepest = std::max(deepest, depth);
    return true;
  };
  const auto theirs = Json::parse(text, note_depth, false);
  if (theirs.is_discarded() || deepest > 100) return;
  require(ours && to_client_text(*ours) == to_client_text(theirs), "nlohmann/json reads the same value");
}

void check_reply(const Handler& handler, const auto& observation, const std::string& tool) {
  const auto reply = decode_reply(handler, observation, tool);
  const auto ignored = diagnose(handler, observation);
  require(!ignored || !(ignored->cause.empty() || ignored->reason.empty() || ignored->fix.empty()),
          "a diagnosis is complete");
  require(!ignored || !stops_call(reply.outcome) || tool != "Bash" || reply.reason.contains("updatedInput") ||
              handler.block_on_failure,
          "a deny that counts is not called ignored");
  require(combine_replies({reply}).outcome == reply.outcome, "one hook decides alone");
  require(combine_replies({reply, {.outcome = Outcome::deny}}).outcome == Outcome::deny,
          "deny beats everything");
  require(!name_of(reply.outcome).empty(), "an outcome has a name");
}

void check_every_protocol(Handler handler, const Observation& observation, const std::string& tool) {
  for (const auto* agent : all_agents()) {
    for (const auto* protocol : agent->protocols) {
      handler.protocol = protocol;
      const auto reply = protocol->decode(handler, observation, action_of({tool, Json::object()}), {});
      require(joint_reply({{protocol, reply}}).outcome == reply.outcome,
              "one hook decides alone in every agent");
      const auto ignored = protocol->diagnose(handler, observation);
      require(!ignored || !(ignored->reason.empty() || ignored->fix.empty()),
              "every agent's diagnosis is complete");
    }
  }
}

}  // namespace

// A line with three digits (exit status, ending, handler) and a tool's name, and then the hook's output.
void hook_reply(std::string_view input) {
  auto head = take_line(input);
  head.resize(std::max<std::size_t>(head.size(), 3), '0');
  const auto digit = [&](std::size_t at, unsigned count) {
    return static_cast<int>((head[at] & 0xfU) % count);
  };
  const auto tool = head.size() > 3 ? head.substr(3) : "Bash";
  compare_with_nlohmann(input);

  const Handler handler{.async = digit(2, 8) == 1, .block_on_failure = digit(2, 8) == 2};
  Observation observation{.ending = static_cast<Observation::Ending>(digit(1, 5)),
                          .code = digit(0, 4),
                          .streams_left_open = digit(2, 8) == 3};
  (digit(2, 8) == 4 ? observation.err : observation.out) = input;
  check_reply(handler, observation, tool);
  check_every_protocol(handler, observation, tool);
  const auto outcome = decode_reply(handler, observation, tool).outcome;
  if (observation.ending == Observation::Ending::timed_out && !handler.block_on_failure &&
      !input.contains("async")) {
    require(!stops_call(outcome), "a timeout lets the call through");
  }

  const HttpObservation answer{static_cast<HttpObservation::Ending>(digit(1, 3)), 200 + 100 * digit(0, 4),
                               std::string(input)};
  const Handler http{.type = "http", .block_on_failure = handler.block_on_failure};
  check_reply(http, answer, tool);
  require(
      answer.status == 200 || http.block_on_failure || !stops_call(decode_reply(http, answer, tool).outcome),
      "only a 2xx answer decides");
}

}  // namespace guardfuzz::fuzzing
