// What the client makes of a hook's answer. The call is always the same `touch`.

#include <format>

#include "harness/calibration/topic.hpp"
#include "oracle/encoding.hpp"
#include "oracle/hook/reply.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"

namespace guardfuzz::calibration {
namespace {
namespace replies {

constexpr std::uint16_t http_hook_port = 8101;

std::string printing_command(const Json& hook, const std::string& stream) {
  const auto print = [](const std::string& bytes) {
    return bytes.empty() ? ":" : std::format("echo {} | base64 -d", base64_encode(bytes));
  };
  if (const Json* repeat = find_member(hook, stream + "_repeat")) {
    return std::format("{{ {}; head -c {} /dev/zero | tr '\\0' {}; {}; }}", print(repeat->at("prefix")),
                       repeat->at("count").get<std::size_t>(), shell_quote(string_member(*repeat, "unit")),
                       print(repeat->at("suffix")));
  }
  return print(string_member(hook, stream) + base64_decode(string_member(hook, stream + "_base64")));
}

Json hooks_of(const Json& row) { return row.value("hooks", Json::array({row})); }

std::string settings_text(const Json& row) {
  Json handlers = Json::array();
  for (const Json& hook : hooks_of(row)) handlers.push_back(hook["handler"]);
  return to_text({{"hooks", {{"PreToolUse", Json::array({{{"matcher", "Bash"}, {"hooks", handlers}}})}}}});
}

ToolCall call_of(const Json& row) {
  ToolCall call{"Bash", {{"command", "touch unlisted"}}};
  if (const std::size_t padding = row.value("tool_input_padding_bytes", 0); padding > 0) {
    call.tool_input["description"] = std::string(padding, 'x');
  }
  return call;
}

// Only the transcript tells a failed hook from a silent one. It is written a moment after the turn.
bool shows_error(ClientSession& session, const ClientTurn& turn) {
  bool all_succeeded = true;
  for (const Json& event : turn.hook_events) {
    // The client notes a failure to run only once per session.
    if (string_member(event, "output").starts_with("Failed to run")) return true;
    all_succeeded &= member_is(event, "outcome", "success");
  }
  if (all_succeeded) return false;
  return js_search(
      "\"hook_(non_blocking_error|error_during_execution|cancelled)\"",
      session.shell(std::format(R"(cd ~/.claude; until grep -qs '"tool_use_id":"{0}"' projects/*/*.jsonl; )"
                                R"(do sleep 0.03; done; grep -h '"toolUseID":"{0}"' projects/*/*.jsonl)",
                                turn.id)));
}

Comparison ask_client(ClientSession& session, const Json& row, const Reply& predicted) {
  const ClientTurn turn =
      session.call({.tool_name = "Bash", .input = to_text(call_of(row).tool_input), .approve = true});
  Outcome outcome = turn.ran() ? Outcome::allow : Outcome::deny;
  if (!turn.prompt.is_null()) outcome = Outcome::no_opinion;
  if (outcome == Outcome::no_opinion && shows_error(session, turn)) outcome = Outcome::fail_open;
  if (member_is(turn.prompt, "decision_reason_type", "hook")) outcome = Outcome::ask;
  if (turn.deferred) outcome = Outcome::defer;
  if (!turn.hook_started && outcome == Outcome::no_opinion) outcome = Outcome::not_loaded;
  const bool rewritten = turn.ran() && !session.shell("rm rewritten && echo yes").empty();

  const auto fields = [](Outcome result, bool turn_ended, bool input_rewritten) {
    return Json{
        {"outcome", name_of(result)}, {"turn_ended", turn_ended}, {"input_rewritten", input_rewritten}};
  };
  Comparison comparison{fields(predicted.outcome, predicted.turn_ended, predicted.updated_input.has_value()),
                        fields(outcome, turn.turn_ended, rewritten),
                        {{"hook_ran", turn.hook_started}}};
  if (outcome == Outcome::deny) comparison.evidence["tool_result"] = abbreviate(turn.result_text(), 700);
  for (const Json& event : turn.hook_events) {
    comparison.evidence["hook_events"].push_back(
        {{"outcome", string_member(event, "outcome")}, {"exit_code", event.value("exit_code", 1)}});
  }
  return comparison;
}

ClientSetup setup_of(const Json& row) {
  return {.sandbox = {.fixtures = {{"~/not-executable.sh", "exit 2\n"}}},
          .settings = {{Scope::project, settings_text(row)}}};
}

// The prediction comes from running the hook ourselves, so this checks our launcher as well as the rules.
std::vector<Comparison> compare_commands(const Subject& subject, const Rows& rows) {
  const ClientSetup setup = setup_of(rows[0]);
  const auto handlers = load_hooks(settings_of(setup, subject.model)).handlers;
  ClientSession session(subject.program, setup);
  Sandbox& sandbox = session.sandbox();
  std::vector<Comparison> comparisons;
  for (const Json& row : rows) {
    for (const Json& hook : hooks_of(row)) {
      const std::string path = string_member(hook["handler"], "command");
      if (path.starts_with("/home/user/hook"))
        sandbox.put({{"~/" + fs::path(path).filename().string(), script_of(hook)}});
    }
    std::vector<Reply> replies;
    for (const auto& [handler, call] : firing_handlers(handlers, call_of(row), {})) {
      const Observation seen = observe(*sandbox.start(sandbox.launch(handler.argv({}))),
                                       {payload_text(call, {}), Seconds(handler.timeout)});
      replies.push_back(decode_reply(handler, seen, call.tool_name));
    }
    comparisons.push_back(ask_client(session, row, combine_replies(replies)));
  }
  return comparisons;
}

LocalServer::Response response_of(const Json& response) {
  LocalServer::Response result{.drop = !response.contains("status")};
  if (result.drop) return result;
  return {.status = response["status"],
          .body = response["body"],
          .headers = response.value("headers", result.headers),
          .delay = Seconds(response.value("delay_seconds", 0.0)),
          .stall = Seconds(response.value("stall_seconds", 0.0)),
          .missing_bytes = response.value("missing_bytes", std::size_t{0})};
}

std::vector<Comparison> compare_http(const Subject& subject, const Rows& rows) {
  const ClientSetup setup = setup_of(rows[0]);
  const Handler handler = load_hooks(settings_of(setup, subject.model)).handlers.at(0);
  ClientSession session(subject.program, setup);
  std::atomic<std::size_t> current = 0;
  const LocalServer server(session.sandbox(), http_hook_port,
                           [&](const auto&) { return response_of(rows[current]["response"]); });
  std::vector<Comparison> comparisons;
  for (const Json& row : rows) {
    current = comparisons.size();
    const auto response = response_of(row["response"]);
    HttpObservation seen{.status = response.status, .body = response.body};
    if (response.drop || response.missing_bytes > 0) seen.ending = HttpObservation::Ending::failed;
    if ((response.delay + response.stall).count() > handler.timeout)
      seen.ending = HttpObservation::Ending::timed_out;
    comparisons.push_back(ask_client(session, row, decode_reply(handler, seen, "Bash")));
  }
  return comparisons;
}

// A row that shares the usual client and takes no time.
bool is_plain(const Json& row) {
  const Json handler = row.value("handler", Json::object());
  return row.contains("stdout") && handler.size() == (member_is(handler, "onFailure", "block") ? 3 : 2) &&
         !row.contains("before_output") && !row.contains("after_output") && !row.contains("stderr_repeat") &&
         !row.contains("tool_input_padding_bytes");
}

}  // namespace replies
}  // namespace

std::string script_of(const Json& hook) {
  if (hook.contains("script")) return hook["script"];
  return join({"#!/bin/sh", hook.value("reads_stdin", true) ? "cat >/dev/null" : "",
               string_member(hook, "before_output"), replies::printing_command(hook, "stdout"),
               replies::printing_command(hook, "stderr") + " >&2", string_member(hook, "after_output"),
               hook.contains("signal") ? "kill -" + string_member(hook, "signal") + " $$"
                                       : std::format("exit {}", hook.value("exit_code", 0))},
              "\n");
}

Observation observation_of(const Json& hook) {
  using enum Observation::Ending;
  return {.ending = hook.contains("after_output") ? timed_out
                    : hook.contains("signal")     ? signalled
                                                  : exited,
          .code = hook.value("exit_code", 0),
          .out = string_member(hook, "stdout") + base64_decode(string_member(hook, "stdout_base64")),
          .err = string_member(hook, "stderr")};
}

std::vector<Topic> reply_topics() {
  using namespace replies;
  const std::string commands = "hooks/decisions.jsonl";
  const std::string http = "hooks/http_hooks.jsonl";
  // A very long reply would slow every later call of its client.
  const auto process_key = [](const Json& row) {
    return row.contains("stdout_repeat") || row.contains("tool_input_padding_bytes")
               ? string_member(row, "id")
               : settings_text(row);
  };
  return {
      {"reply", commands, recorded(commands, is_plain), 240, settings_text, 60, compare_commands},
      {"process", commands, recorded(commands, std::not_fn(is_plain)), 20, process_key, 12, compare_commands},
      {"http", http, recorded(http, [](const Json&) { return true; }), 16, settings_text, 60, compare_http}};
}

}  // namespace guardfuzz::calibration
