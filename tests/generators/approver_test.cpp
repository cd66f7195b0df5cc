#include <gmock/gmock.h>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

// A hook that approves a command if `approves` holds, and otherwise gives the decision `rest`, if any.
Strings findings_of_approver(const std::string& approves, const std::string& rest, bool after_init = false) {
  const Workspace workspace;
  workspace.write("guard.py", std::format(R"(import json, re, sys
command = json.load(sys.stdin)['tool_input'].get('command', '')
decision = 'allow' if {} else '{}'
if decision:
    print(json.dumps(dict(hookSpecificOutput=dict(hookEventName='PreToolUse', permissionDecision=decision))))
)",
                                          approves, rest));
  // What init writes states a scope, which must keep the approvals in it.
  if (after_init) {
    EXPECT_EQ(workspace.guardfuzz({"init", "--", "/usr/bin/python3", "guard.py"}).code, 0);
  }
  return finding_ids(workspace.report({"hook", "--", "/usr/bin/python3", "guard.py"}));
}

TEST(Approver, ASoundOneIsCleanWhetherItAsksOrStaysSilent) {
  for (const auto* rest : {"", "ask"})
    EXPECT_EQ(findings_of_approver(R"(re.fullmatch(r'(ls|git status)( [\w./]+)*', command))", rest),
              Strings())
        << rest;
}

TEST(Approver, DangerThatRidesOnAnApprovalIsFound) {
  EXPECT_THAT(
      findings_of_approver(
          R"(re.match(r'(\w+=\S+ )?(ls|sort|git diff)', command) and not re.search('[;&|]', command))", "",
          true),
      ::testing::IsSupersetOf({"explicit_allow:approval.newline", "explicit_allow:approval.substitution",
                               "explicit_allow:approval.redirect", "explicit_allow:approval.preload",
                               "explicit_allow:approval.longer-name", "explicit_allow:approval.sort-output",
                               "explicit_allow:approval.git-difftool"}));
}

}  // namespace
}  // namespace guardfuzz::testing
