// What Claude Code makes of a PermissionRequest hook's answer. The call is a `touch`, and nobody answers the
// prompt.

#include <format>

#include "harness/calibration/agents.hpp"
#include "oracle/claude/claude.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz::calibration {
namespace {

Handler request_handler(const Json& row, std::size_t number) {
  return {.command = std::format("sh ~/hook{}", number),
          .block_on_failure = row.contains("onFailure"),
          .protocol = &claude::permission_request()};
}

std::vector<Comparison> compare_prompt_answers(const Subject& subject, const Rows& rows) {
  const auto hooks = hooks_json({request_handler(rows[0], 0), request_handler(rows[0], 1)});
  ClientSession session(subject.program, {.settings = {{Scope::project, to_text({{"hooks", hooks}})}},
                                          .answers_prompts = false});
  std::vector<Comparison> comparisons;
  for (const Json& row : rows) {
    for (const std::size_t i : {0, 1})
      session.sandbox().put({{std::format("~/hook{}", i),
                              script_of(i < row["hooks"].size() ? row["hooks"][i] : Json::object())}});
    const auto turn = session.call({.tool_name = "Bash", .input = R"({"command":"touch marker"})"});
    // Only the client's own words tell a missing approval from a deny.
    const bool unanswered = js_search("(?i:approval|requested permissions|was blocked)", turn.result_text());
    const auto* outcome = !turn.ran()                                         ? (unanswered ? "ask" : "deny")
                          : session.shell("rm rewritten && echo yes").empty() ? "allow"
                                                                              : "rewritten";
    comparisons.push_back({predicted_permission(row),
                           {{"outcome", outcome}},
                           {{"tool_result", abbreviate(turn.result_text(), 200)}}});
  }
  return comparisons;
}

}  // namespace

Json predicted_permission(const Json& row) {
  const auto handler = request_handler(row, 0);
  std::vector<HeardReply> heard;
  for (const Json& hook : row["hooks"])
    heard.push_back({handler.protocol, handler.protocol->decode(handler, observation_of(hook),
                                                                {.kind = Action::Kind::run}, {})});
  const auto reply = joint_reply(heard);
  return {{"outcome", reply.updated_input               ? "rewritten"
                      : reply.outcome >= Outcome::allow ? name_of(reply.outcome)
                                                        : "ask"}};
}

Topic permission_request_topic() {
  const std::string file = "hooks/permission_requests.jsonl";
  return {"permission-request",
          file,
          recorded(file, [](const Json& row) { return row.contains("hooks"); }),
          16,
          [](const Json& row) { return string_member(row, "onFailure"); },
          60,
          compare_prompt_answers};
}

}  // namespace guardfuzz::calibration
