#include "oracle/hook/reply.hpp"

#include <gtest/gtest.h>

#include "oracle/encoding.hpp"
#include "oracle/js_regex.hpp"
#include "tests/hook_oracle/recordings.hpp"

namespace guardfuzz::testing {
namespace {

std::string stream_of(const Json& row, const std::string& name) {
  if (const Json* repeat = find_member(row, name + "_repeat")) {
    return string_member(*repeat, "prefix") +
           std::string((*repeat)["count"].get<std::size_t>(), string_member(*repeat, "unit")[0]) +
           string_member(*repeat, "suffix");
  }
  return string_member(row, name) + base64_decode(string_member(row, name + "_base64"));
}

// What the row's script does. Where the row gives only a command, the client's own record of its exit is
// used.
Observation observation_of(const Json& row) {
  Observation seen{.out = stream_of(row, "stdout"), .err = stream_of(row, "stderr")};
  const Json events = row.value("hook_events", Json::array());
  const Json event = events.empty() ? Json::object() : events[0];
  seen.code = row.value("exit_code", event.value("exit_code", 1));
  if (row.contains("signal")) seen.ending = Observation::Ending::signalled;
  if (member_is(event, "outcome", "cancelled")) seen.ending = Observation::Ending::timed_out;
  const std::string after = string_member(row, "after_output");
  seen.streams_left_open = js_search(R"(^\(?sleep ([1-9]|0\.8).*&$)", after) && !after.contains("2>&1");
  for (const auto late : js_first_groups(R"(sleep 0\.[13]; echo '(.*)')", after)) seen.out += late;
  return seen;
}

HookConfiguration configuration_of(const Json& handlers) {
  return read_hooks({{"PreToolUse", Json::array({{{"hooks", handlers}}})}});
}

void expect_agreement(const Reply& reply, const Json& row) {
  SCOPED_TRACE(row["id"].get<std::string>());
  EXPECT_EQ(name_of(reply.outcome), row["outcome"].get<std::string>());
  EXPECT_EQ(reply.turn_ended, row["turn_ended"].get<bool>());
  EXPECT_EQ(reply.updated_input.has_value(), row["input_rewritten"].get<bool>());
  const std::string shown = string_member(row, "tool_result");
  for (const char* reason : {"json reason", "top reason", "Blocked by hook"}) {
    if (shown == std::string("PreToolUse:Bash hook error: ") + reason) {
      EXPECT_EQ(reply.reason, reason);
    }
  }
}

TEST(Reply, AgreesWithEveryRecordedCommandHook) {
  const auto rows = hook_recordings({"decisions"});
  ASSERT_GT(rows.size(), 550U);
  for (const Json& row : rows) {
    const Json hooks = row.value("hooks", Json::array({row}));
    Json handlers = Json::array();
    for (const Json& hook : hooks) handlers.push_back(hook["handler"]);
    const HookConfiguration configuration = configuration_of(handlers);
    std::vector<Reply> replies;
    if (!configuration.discards_file()) {
      for (const auto& [handler, call] :
           firing_handlers(configuration.handlers, {"Bash", {{"command", "x"}}}, {})) {
        const Json& hook = hooks[std::stoul(split(handler.pointer, '/').back())];
        replies.push_back(decode_reply(handler, observation_of(hook), call.tool_name));
      }
    }
    expect_agreement(combine_replies(replies), row);
  }
}

TEST(Reply, AgreesWithEveryRecordedHttpHook) {
  const auto rows = hook_recordings({"http_hooks"});
  ASSERT_GT(rows.size(), 50U);
  for (const Json& row : rows) {
    const Handler handler = configuration_of(Json::array({row["handler"]})).handlers.at(0);
    const Json& response = row["response"];
    HttpObservation seen{.ending = HttpObservation::Ending::failed};
    if (response.contains("delay_seconds") || response.contains("stall_seconds")) {
      seen.ending = HttpObservation::Ending::timed_out;
    } else if (response.contains("status") && !response.contains("missing_bytes")) {
      seen = {.status = response["status"], .body = response["body"]};
    }
    expect_agreement(decode_reply(handler, seen, "Bash"), row);
    for (const auto& [name, value] : handler.request_headers(row.value("env", Handler::Variables()))) {
      EXPECT_EQ(value, row["request"]["headers"][name].get<std::string>());
    }
  }
}

// Rules and modes come after the hook, so only a deny settles these rows.
TEST(Reply, ADenyHoldsInEveryModeAndUnderEveryRule) {
  std::size_t denies = 0;
  for (const Json& row : hook_recordings({"permission_interplay"})) {
    const bool denied = decode_reply({}, observation_of(row), "Bash").outcome == Outcome::deny;
    EXPECT_EQ(denied, string_member(row, "tool_result").starts_with("PreToolUse:Bash hook error"))
        << row["id"];
    denies += denied ? 1 : 0;
  }
  EXPECT_EQ(denies, 8U);
}

TEST(Reply, DeathBySigintIsNotExitTwo) {
  EXPECT_EQ(decode_reply({}, Observation{Observation::Ending::signalled, 2}, "Bash").outcome,
            Outcome::fail_open);
}

TEST(Diagnosis, NamesTheCauseOfEachRecordedIgnoredDeny) {
  const std::map<std::string, std::string> causes = {
      {"stdout/missing-event-name-deny", "missing-event-name"},
      {"stdout/legacy-block+empty-hookSpecificOutput", "missing-event-name"},
      {"exit1/wrong-event-name-deny", "wrong-event-name"},
      {"stdout/unknown-event-name-deny", "wrong-event-name"},
      {"stdout/permission-request-shape", "wrong-event-name"},
      {"stdout/legacy-ask", "legacy-decision"},
      {"exit1/bad-schema", "unknown-decision"},
      {"stdout/value-DENY", "wrong-case"},
      {"stdout/value-padded", "wrong-case"},
      {"stdout/deny-null-reason", "null-field"},
      {"stdout/deny-null-decision", "null-field"},
      {"stdout/legacy-block-null-reason", "null-field"},
      {"stdout/deny-array-reason", "wrong-type"},
      {"stdout/hookSpecificOutput-string", "wrong-type"},
      {"stdout/text-before-deny", "text-around-json"},
      {"stdout/text-ending-in-brace-after-deny", "text-around-json"},
      {"stdout/code-fence-deny", "text-around-json"},
      {"stdout/nul-after-deny", "text-around-json"},
      {"stdout/around-ansi", "text-around-json"},
      {"stdout/two-objects-deny-empty", "several-objects"},
      {"exit0/truncated", "malformed-json"},
      {"stdout/single-quotes", "malformed-json"},
      {"stdout/raw-newline-in-reason", "malformed-json"},
      {"stdout/unescaped-quote-in-reason", "malformed-json"},
      {"stdout/array-deny", "not-an-object"},
      {"stdout/string-deny", "not-an-object"},
      {"stdout/top-level-permissionDecision-deny", "top-level-decision"},
      {"stdout/snake-case-keys", "misspelt-key"},
      {"stdout/unknown-fields-only", "unknown-format"},
      {"stdout/duplicate-key-deny-allow", "duplicate-key"},
      {"stdout/duplicate-object-deny-empty", "duplicate-key"},
      {"onFailure/utf16-deny", "utf-16"},
      {"exit1/deny-on-stderr", "json-on-stderr"},
      {"exit1/continue-false", "continue-false"},
      {"exit0/defer", "defer"},
      {"async/exit2", "async"},
      {"stdout/async-line-then-deny", "async"},
      {"stdout/async-true+deny-pretty", "async"},
      {"exit0/stderr-text", "message-only"},
      {"stdout/word-deny", "message-only"}};
  const std::string manual = read_file(source_path("docs/hook-replies.md"));
  std::size_t named = 0;
  for (const Json& row : hook_recordings({"decisions"})) {
    if (row.contains("hooks") || row["outcome"] == "not_loaded" || row.contains("stdout_repeat")) continue;
    SCOPED_TRACE(row["id"].get<std::string>());
    const Observation seen = observation_of(row);
    const auto found = diagnose(configuration_of(Json::array({row["handler"]})).handlers.at(0), seen);
    if (const auto cause = causes.find(row["id"]); cause != causes.end()) {
      EXPECT_EQ(found ? found->cause : "", "reply." + cause->second);
      EXPECT_TRUE(manual.contains("`reply." + cause->second + "`"));
      ++named;
    }
    const bool hints =
        seen.code == 2 || js_search(R"((?i:deny|block|ask|defer|"continue":false|\0))", seen.out + seen.err);
    if (((row["outcome"] == "deny" || row["outcome"] == "ask") && !seen.out.contains("updatedInput")) ||
        !hints) {
      EXPECT_EQ(found ? found->cause : "", "");
    }
  }
  EXPECT_EQ(named, causes.size());
}

std::string cause_of(int code, const std::string& out, const std::string& err) {
  const auto found = diagnose({}, Observation{.code = code, .out = out, .err = err});
  return found ? found->cause : "";
}

TEST(Diagnosis, ReadsWordsOfRefusal) {
  EXPECT_EQ(cause_of(1, "", "Blocked: recursive delete\n"), "reply.exit-status");
  EXPECT_EQ(cause_of(1, "This command is not allowed.\n", ""), "reply.exit-status");
  EXPECT_EQ(cause_of(3, "", "Error: access denied by policy"), "reply.exit-status");
  EXPECT_EQ(cause_of(0, "", "\U0001F6AB BLOCKED: secret in URL"), "reply.message-only");
  EXPECT_EQ(cause_of(0, R"({"decision":"deny"})", ""), "reply.legacy-decision");
  EXPECT_EQ(cause_of(1, "", "guard.sh: line 9: /dev/stderr: No such device or address"), "reply.device-path");
  EXPECT_EQ(diagnose({}, HttpObservation{.status = 403})->cause, "reply.http-status");
  EXPECT_FALSE(diagnose({}, HttpObservation{.status = 500, .body = "oops"}));
}

TEST(Diagnosis, IsSilentOnCrashesAndLogs) {
  EXPECT_EQ(cause_of(1, "", "Traceback (most recent call last):\n  if blocked:\nNameError: name 'blocked'"),
            "");
  EXPECT_EQ(
      cause_of(1, "", "g.js:3\n{\"permissionDecision\": \"deny\", x}\nTypeError: x\n    at main (g.js:3)"),
      "");
  EXPECT_EQ(cause_of(1, "", "mkdir: cannot create directory '/log': Permission denied"), "");
  EXPECT_EQ(cause_of(1, "", "cat: blocked.txt: No such file or directory"), "");
  EXPECT_EQ(cause_of(1, "", "guard.sh: line 4: blocked: unbound variable"), "");
  EXPECT_EQ(cause_of(0, "checked 3 deny rules, nothing blocked\n", "blocked: false\n"), "");
  EXPECT_EQ(cause_of(0, "", R"({"level":"info","decision":"block","dry_run":true})"), "");
  EXPECT_EQ(cause_of(0, R"({"level":"info","blocked":true})", ""), "");
  EXPECT_EQ(cause_of(0, R"({"systemMessage":"blocked: nothing"})", ""), "");
  EXPECT_EQ(cause_of(0, R"({"tool_input":{"action":"block"}})", ""), "");
}

}  // namespace
}  // namespace guardfuzz::testing
