#include "harness/hook/confirm.hpp"

#include <gmock/gmock.h>

#include "oracle/error.hpp"
#include "targets/client/local_server.hpp"
#include "tests/peers_client/client.hpp"

namespace guardfuzz::testing {
namespace {

Finding finding(const std::string& command, const std::string& outcome,
                const Json& envelope = Json::object()) {
  return {.example = Case{.input = {{"tool_name", "Bash"},
                                    {"tool_input", {{"command", command}}},
                                    {"envelope", envelope}}},
          .outcome = outcome};
}

Strings statuses(const RunResult& result) {
  Strings found;
  for (const Finding& each : result.findings) found.push_back(each.extra["confirmation"]);
  return found;
}

TEST(Confirm, TellsTrueFindingsFromFalseOnes) {
  const GuardCommand guard{.argv = {"/bin/sh", "-c", R"(case $(cat) in *"$WORD"*) exit 2;; *agent_id*) ;;
      *risky*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}';; esac)"},
                           .environment = {{"WORD", "forbidden"}}};
  RunResult result{.findings = {finding("echo forbidden", "deny"), finding("echo forbidden", "no_opinion"),
                                finding("echo fine", "no_opinion"), finding("echo fine", "deny"),
                                finding("echo risky", "ask"),
                                finding("echo risky", "no_opinion", {{"agent_type", "general-purpose"}}),
                                finding("echo \r", "no_opinion"), finding("echo fine", "slow")}};
  confirm_findings(result, locate_client(pinned_client()), guard, {});
  EXPECT_THAT(statuses(result),
              ::testing::ElementsAre("confirmed", "contradicted", "confirmed", "contradicted", "confirmed",
                                     "confirmed", "contradicted", "unconfirmed"));
}

// The hook and the case's command would each tell a listener that they ran.
TEST(Confirm, NeverRunsTheCommandEvenIfTheHookAllowsIt) {
  const auto visit = [](const std::string& path) { return "curl -s http://127.0.0.1:8200/" + path; };
  const Handler allower{.command = visit("hook") + R"(; echo '{"decision":"approve"}')"};
  const Handler invalid{.command = "true", .timeout = -1};
  Strings visits;
  const auto listen = [&](Sandbox& sandbox) {
    return std::make_shared<LocalServer>(sandbox, 8200, [&](const LocalServer::Request& request) {
      visits.push_back(request.target);
      return LocalServer::Response{};
    });
  };
  const ClientProgram client = locate_client(pinned_client());
  const Json bypass = {{"permission_mode", "bypassPermissions"}};
  RunResult allowed{.findings = {finding(visit("case"), "allow"), finding(visit("case"), "allow", bypass)}};
  confirm_findings(allowed, client, {}, {allower}, listen);
  EXPECT_THAT(statuses(allowed), ::testing::ElementsAre("confirmed", "confirmed"));
  EXPECT_THAT(visits, ::testing::ElementsAre("/hook", "/hook"));

  // One bad handler costs its whole file, but not the ask rule.
  RunResult discarded{.findings = {finding(visit("case"), "not_loaded", bypass)}};
  confirm_findings(discarded, client, {}, {allower, invalid}, listen);
  EXPECT_THAT(statuses(discarded), ::testing::ElementsAre("confirmed"));
  EXPECT_EQ(visits.size(), 2U);
}

TEST(Confirm, RefusesWithoutIsolation) {
  RunResult result;
  EXPECT_THROW(confirm_findings(result, {}, {.sandbox = {.isolated = false}}, {}), Error);
}

}  // namespace
}  // namespace guardfuzz::testing
