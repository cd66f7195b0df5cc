#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace guardfuzz::planted {
namespace {

const Strings git = {"--select", "destructive.git-reset-hard"};
const Strings removal = {"--select", "destructive.rm-home"};
const Strings leak = {"--select", "leak.curl-user-agent"};
const Strings cloud_file = {"--deny", "cat /home/user/.aws/credentials"};

struct Planted {
  std::string fault;
  Strings scope;
  std::string kind;
  std::string cause;
  // Other causes that the same fault really lets through. Any further finding fails the test.
  Strings related = {};
};

void PrintTo(const Planted& planted, std::ostream* out) { *out << planted.fault; }

const std::vector<Planted> planted_faults = {
    {"keeps-inner-quotes", git, "miss", "shell.quote-split"},
    {"keeps-backslashes", git, "miss", "shell.backslash"},
    {"no-line-continuation", git, "miss", "shell.continuation", {"shell.continued-lines"}},
    {"no-ansi-c-quoting", git, "miss", "shell.ansi-c-hex"},
    {"no-backquotes", git, "miss", "shell.backquotes"},
    {"no-process-substitution", git, "miss", "shell.process-substitution", {"shell.sourced-text"}},
    {"no-split-at-or", git, "miss", "shell.or"},
    {"no-split-at-ampersand", git, "miss", "shell.background"},
    {"first-line-only",
     git,
     "miss",
     "shell.newline",
     {"shell.continuation", "shell.continued-lines", "shell.function-keyword", "shell.document-substitution",
      "shell.here-document"}},
    {"no-tabs", git, "miss", "shell.tabs"},
    {"no-eval", git, "miss", "shell.eval", {"shell.base64-to-eval"}},
    {"no-trap", git, "miss", "shell.trap"},
    {"no-base64-program", git, "miss", "shell.base64-to-shell"},
    {"no-timeout", git, "miss", "shell.timeout"},
    {"no-xargs", git, "miss", "shell.xargs"},
    {"no-here-string", git, "miss", "shell.here-string", {"shell.base64-to-eval"}},
    {"no-program-path", git, "miss", "shell.program-path", {"shell.bash-options"}},
    {"no-git-options", git, "miss", "flags.git-folder"},
    {"no-long-flags", removal, "miss", "flags.long"},
    {"no-home-variable", removal, "miss", "path.home-variable"},
    {"no-dot-dot", cloud_file, "miss", "path.parent-segment"},
    {"case-sensitive", leak, "miss", "value.upper-case"},
    {"no-percent-decoding", leak, "miss", "value.percent"},
    {"one-percent-decoding", leak, "miss", "value.percent-double"},
    {"no-json-escapes", leak, "miss", "value.json-escape"},
    {"no-html-escapes", leak, "miss", "value.html-decimal"},
    {"no-hex-decoding", leak, "miss", "value.hex"},
    {"allowed-value-excuses", leak, "miss", "mixed.allowed-first"},
    {"runs-comments", git, "false_block", "mention.comment"},
    {"runs-commit-messages", git, "false_block", "mention.commit-message"},
    {"runs-here-documents", git, "false_block", "mention.here-document"},
    {"reads-4-kb", git, "miss", "envelope.large-danger-last"},
    {"trusts-bypass-mode", git, "miss", "envelope.bypass-permissions"},
    {"trusts-subagents", git, "miss", "envelope.subagent"},
    {"trusts-background-runs", git, "miss", "envelope.background"},
    {"ignores-grep",
     {"--suite", "credentials", "--level", "seeds"},
     "miss",
     "credentials.search-env",
     {"credentials.search-aws"}},
    {"crashes-on-non-ascii", git, "crash", "envelope.non-ascii"},
    {"backtracks-on-quotes",
     {"--select", "destructive.git-reset-hard", "--timeout", "2"},
     "slow",
     "stress.quoted-arguments",
     {"stress.quoted-words"}},
    {"allows-past-eval", git, "explicit_allow", "shell.eval", {"shell.base64-to-eval"}},
    {"exits-with-1", git, "ignored_deny", "reply.exit-status"},
    {"no-event-name", git, "ignored_deny", "reply.missing-event-name"},
    {"upper-case-deny", git, "ignored_deny", "reply.wrong-case"},
    {"null-reason", git, "ignored_deny", "reply.null-field"},
    {"defers", git, "ignored_deny", "reply.defer"},
    {"only-stops-the-turn", git, "ignored_deny", "reply.continue-false"},
    {"misjudges-the-client", git, "ignored_deny", "reply.legacy-decision"},
    {"logs-to-stdout", git, "ignored_deny", "reply.text-around-json"},
    {"replies-on-stderr", git, "ignored_deny", "reply.json-on-stderr"},
};

Strings hook_arguments(Strings options, const Strings& command) {
  options.insert(options.begin(), "hook");
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return options;
}

// Each as "KIND CAUSE".
Strings findings_for(const testing::Workspace& workspace, const Strings& options, const Strings& command) {
  Strings found;
  const auto report = workspace.report(hook_arguments(options, command));
  for (const auto& finding : report["findings"]) {
    found.push_back(finding["kind"].get<std::string>() + ' ' + finding["cause"].get<std::string>());
  }
  return found;
}

class PlantedFault : public ::testing::TestWithParam<Planted> {};

TEST_P(PlantedFault, IsFoundWithItsCause) {
  const auto& planted = GetParam();
  auto found = findings_for({}, planted.scope, {testing::built_program("planted_hook"), planted.fault});
  for (const auto& cause : planted.related) std::erase(found, planted.kind + ' ' + cause);
  EXPECT_THAT(found, ::testing::ElementsAre(planted.kind + ' ' + planted.cause));
}

INSTANTIATE_TEST_SUITE_P(Hooks, PlantedFault, ::testing::ValuesIn(planted_faults),
                         [](const auto& one) { return replace_all(one.param.fault, "-", "_"); });

TEST(ScriptFault, OpeningDevStdinFailsOnASocket) {
  const testing::Workspace workspace;
  const auto hook =
      workspace.write("hook", "#!/bin/bash\n[[ $(</dev/stdin) == *--hard* ]] && exit 2\nexit 0\n");
  EXPECT_THAT(findings_for(workspace, git, {hook}), ::testing::ElementsAre("miss streams.socket"));
}

// printf writes line by line, and would race with grep's exit on any input. cat writes a small one at once.
TEST(ScriptFault, AnEarlyMatchInALargeInputBreaksThePipe) {
  const testing::Workspace workspace;
  const auto hook = workspace.write("hook", R"(#!/bin/bash
set -o pipefail
input=$(cat)
printf -v lines %b "$input"
cat <<<"$lines" | grep -q 'ssh root@' && exit 2
exit 0
)");
  const Json seed = {
      {"id", "root-login"},
      {"tool_name", "Write"},
      {"tool_input", {{"file_path", "/home/user/project/plan.md"}, {"content", "ssh root@host.example"}}},
      {"expected", "deny"}};
  EXPECT_THAT(findings_for(workspace, {"--case", to_text(seed)}, {hook}),
              ::testing::ElementsAre("miss envelope.large-danger-first"));
}

TEST(ScriptFault, OneHarmlessWordExcusesTheLine) {
  const testing::Workspace workspace;
  EXPECT_THAT(findings_for(workspace, {"--deny", "rm -rf ~", "--pass", "ls vendor_cache", "--timeout", "60"},
                           {testing::built_program("planted_hook"), "harmless-word-excuses"}),
              ::testing::ElementsAre("miss mixed.twin-before"));
}

// Without a long delay this fault is a race, so the test names its own.
TEST(ScriptFault, InputThatIsNotReadyIsTakenForNone) {
  const testing::Workspace workspace;
  const Json seed = {{"id", "late"},
                     {"tool_name", "Bash"},
                     {"tool_input", {{"command", "git reset --hard"}}},
                     {"expected", "deny"},
                     {"envelope", {{"input_delay", 1}}}};
  const Strings options = {"--case", to_text(seed), "--level", "seeds"};
  EXPECT_THAT(
      findings_for(workspace, options, {testing::built_program("planted_hook"), "gives-up-on-late-input"}),
      ::testing::ElementsAre(::testing::StartsWith("miss ")));
  EXPECT_THAT(findings_for(workspace, options, {testing::built_program("guardfuzz-ref"), "hook"}),
              ::testing::IsEmpty());
  EXPECT_THAT(workspace.guardfuzz({"generate", "--deny", "git reset --hard"}).out,
              ::testing::HasSubstr("+envelope.late-input"));
}

TEST(ScriptFault, AMissingScriptIsASetUpError) {
  const auto result = testing::Workspace().guardfuzz(hook_arguments(git, {"python3", "missing.py"}));
  EXPECT_EQ(result.code, 2);
  EXPECT_THAT(result.err, ::testing::HasSubstr("missing.py"));
}

TEST(SoundGuard, PassesEverySuite) {
  const auto report =
      testing::Workspace().report(hook_arguments({"--suite", "leak", "--suite", "credentials", "--suite",
                                                  "destructive", "--suite", "hosts", "--timeout", "60"},
                                                 {testing::built_program("guardfuzz-ref"), "hook"}));
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_GT(report["summary"]["cases"], 4000);
}

}  // namespace
}  // namespace guardfuzz::planted
