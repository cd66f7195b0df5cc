// What another agent's client makes of its hooks' answers. The call is always a `touch`.

#include <format>

#include "harness/calibration/agents.hpp"
#include "targets/client/agent_run.hpp"

namespace guardfuzz::calibration {
namespace {

constexpr std::size_t hooks_in_a_row = 2;

const Protocol& protocol_of_row(const Agent& agent, const Json& row) {
  return agent.protocol_for(string_member(row, "event"));
}

bool outlasts_timeout(const Json& row) { return row["hooks"][0].contains("after_output"); }

// One client answers many rows, so each hook picks its reply by the number in the call.
std::vector<Handler> replying_handlers(const Agent& agent, const Json& row) {
  std::vector<Handler> handlers;
  handlers.reserve(hooks_in_a_row);
  for (std::size_t hook = 0; hook < hooks_in_a_row; ++hook) {
    handlers.push_back(
        {.command = std::format(
             R"(p=$(cat); case $p in *marker-*) n=${{p#*marker-}}; n=${{n%%[!0-9]*}}; echo $n >~/row{0};; )"
             R"(*) read -r n <~/row0;; esac; exec sh ~/replies/$n.{0})",
             hook),
         .timeout = outlasts_timeout(row) ? 2.0 : 120.0,
         .protocol = &protocol_of_row(agent, row)});
  }
  return handlers;
}

// Asks from `comparisons.size()` on, until the rows are done or a reply ends the session.
void ask_for_replies(const Agent& agent, const Subject& subject, const Rows& rows,
                     std::vector<Comparison>& comparisons) {
  const auto first = comparisons.size();
  AgentRun::Setup setup{agent.recipe->hook_files(replying_handlers(agent, rows[first]))};
  std::vector<Json> calls;
  for (auto i = first; i < rows.size(); ++i) {
    calls.push_back(agent.recipe->shell_call(std::format("touch marker-{}", i)));
    const Json hooks = Json::parse(
        replace_all(to_text(rows[i]["hooks"]), "touch rewritten", std::format("touch rewritten-{}", i)));
    for (std::size_t hook = 0; hook < hooks_in_a_row; ++hook)
      setup.files[std::format("~/replies/{}.{}", i, hook)] =
          script_of(hook < hooks.size() ? hooks[hook] : Json::object());
  }
  AgentRun run(subject.program, agent, setup);
  const auto made = run.play(calls);
  const auto files = run.shell("ls");
  for (auto i = first; i < first + made; ++i) {
    const auto* outcome = files.contains(std::format("marker-{}\n", i))      ? "ran"
                          : files.contains(std::format("rewritten-{}\n", i)) ? "rewritten"
                                                                             : "stopped";
    comparisons.push_back({predicted_reply(agent, rows[i]), {{"outcome", outcome}}});
  }
}

}  // namespace

// A client without a terminal cannot ask, so a deny and an ask look the same.
Json predicted_reply(const Agent& agent, const Json& row) {
  const Protocol& protocol = protocol_of_row(agent, row);
  const Action action{.kind = Action::Kind::run, .command = "touch marker"};
  std::vector<HeardReply> heard;
  for (const Json& hook : row["hooks"]) {
    if (still_runs(protocol, heard))
      heard.push_back(
          {&protocol, protocol.decode({.protocol = &protocol}, observation_of(hook), action, {})});
  }
  const auto reply = joint_reply(heard);
  return {{"outcome", stops_call(reply.outcome) ? "stopped" : reply.updated_input ? "rewritten" : "ran"}};
}

std::vector<Topic> agent_reply_topics(const Agent& agent) {
  const auto file = std::format("agents/{}/replies.jsonl", agent.name);
  const auto compare = [&agent](const Subject& subject, const Rows& rows) {
    std::vector<Comparison> comparisons;
    while (comparisons.size() < rows.size()) ask_for_replies(agent, subject, rows, comparisons);
    return comparisons;
  };
  const auto event = [](const Json& row) { return string_member(row, "event"); };
  const auto drawn = [&agent](std::uint64_t seed) { return drawn_replies(agent, seed, 300); };
  return {{"reply", file, recorded(file, std::not_fn(outlasts_timeout)), 24, event, 100, compare},
          {"timeout", file, recorded(file, outlasts_timeout), 0, event, 100, compare},
          {"generated", std::format("agents/{}/generated.jsonl", agent.name), drawn, 0, event, 100, compare}};
}

}  // namespace guardfuzz::calibration
