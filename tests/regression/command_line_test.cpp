#include <gmock/gmock.h>

#include "harness/commands/table.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;

TEST(CommandLine, EveryCommandHasHelpAndRefusesAnUnknownOption) {
  const Workspace user;
  for (const auto& entry : command_table()) {
    const std::string name(entry.name);
    const auto help = user.guardfuzz({name, "--help"});
    EXPECT_EQ(help.code, 0);
    EXPECT_THAT(help.out, HasSubstr("Usage: guardfuzz " + name));
    const auto refusal = user.guardfuzz({name, "--nope"});
    EXPECT_EQ(refusal.code, 2);
    EXPECT_EQ(refusal.err, "guardfuzz: unknown option --nope; see guardfuzz " + name + " --help\n");
  }
}

TEST(CommandLine, MistakesAreNamedBeforeAnythingRuns) {
  const Workspace user;
  user.write("file", "");
  user.write("crlf.sh", "#!/bin/sh\r\n");
  for (const auto& [words, complaint] : std::vector<std::pair<Strings, std::string>>{
           {{"hook", "--level"}, "--level needs a value"},
           {{"hook", "--report", "json=file/report.json", "--", "true"},
            "--report: cannot write file/report.json"},
           {{"hook", "--own", "ab\u0085cd", "--", "true"}, "one line of UTF-8 text"},
           {{"fuzz", "hook", "--against", "", "--", "true"}, "--against: the command is empty"},
           {{"explain", "file", "--user", "file"}, "write ./file or file:443"},
           {{"hook", "--", "./crlf.sh"}, "CRLF"},
           {{"linter", "--", "./crlf.sh"}, "CRLF"},
           {{"proxy", "--", "./crlf.sh"}, "CRLF"},
           {{"matcher", "--", "./crlf.sh"}, "CRLF"}}) {
    const auto seen = user.guardfuzz(words);
    EXPECT_EQ(seen.code, 2);
    EXPECT_THAT(seen.err, HasSubstr(complaint));
  }
}

TEST(CommandLine, ZshAndFishCompleteToo) {
  const Workspace user;
  EXPECT_THAT(
      user.run({"fish", "-c", "guardfuzz completion fish | source; complete -C 'guardfuzz fuzz pr'"}).out,
      ::testing::StartsWith("proxy"));
  EXPECT_THAT(
      user.run({"zsh", "-fc",
                "source <(guardfuzz completion zsh); compadd() { found=$matches; }; compset() "
                "{ :; }; "
                "words=(guardfuzz replay --sup) CURRENT=3; _bash_complete -F _guardfuzz; echo $found"})
          .out,
      HasSubstr(" --supports "));
}

}  // namespace
}  // namespace guardfuzz::testing
