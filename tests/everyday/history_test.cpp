#include <gmock/gmock.h>

#include <format>

#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class History : public ::testing::Test {
 protected:
  // One line as Claude Code 2.1.358 writes it, less the members that say nothing of the call.
  std::string line(const std::string& tool, const Json& input) {
    ++calls;
    const Json block{
        {"type", "tool_use"}, {"id", std::format("toolu_{}", calls)}, {"name", tool}, {"input", input}};
    return to_text({{"message", {{"role", "assistant"}, {"content", Json::array({block})}}},
                    {"type", "assistant"},
                    {"timestamp", std::format("2026-01-01T00:00:00.{:03}Z", calls)},
                    {"cwd", "/Users/al/shop/src"}}) +
           "\n";
  }
  std::string bash(const std::string& command) { return line("Bash", {{"command", command}}); }

  void transcript(const std::string& name, const std::string& text) const {
    user.write("../logs/-Users-al-shop/" + name, text);
  }
  [[nodiscard]] Observation imported(const Strings& options = {}) const {
    Strings arguments{"import", "../logs"};
    arguments.append_range(options);
    return user.guardfuzz(arguments);
  }

  Workspace user;
  int calls = 0;
};

TEST_F(History, TakesTheLatestCallsOfAllSessionsOnce) {
  const auto oldest = bash("echo oldest");
  const auto read = line("Read", {{"file_path", "/Users/al/shop/a.md"}});
  transcript("b.jsonl",
             "\xEF\xBB\xBF" + oldest + replace_all(read, "\n", "\r\n") + bash("cat /Users/al/notes"));
  transcript("a.jsonl", read + line("Bash", {{"no", "command"}}) + bash("unfinished").substr(0, 90));
  transcript("a/subagents/agent-1.jsonl", bash("echo newest"));
  const auto all = imported();
  EXPECT_THAT(all.out, AllOf(HasSubstr("oldest"), HasSubstr("/home/user/project/a.md"),
                             HasSubstr("cat /home/user/notes")));
  EXPECT_THAT(all.err, AllOf(HasSubstr("Took 4 calls"), HasSubstr("1 damaged line"),
                             HasSubstr("1 call that no hook")));
  EXPECT_THAT(imported({"--last", "1"}).out, AllOf(HasSubstr("newest"), Not(HasSubstr("notes"))));
}

TEST_F(History, MasksSecretsWhereverTheyRecur) {
  transcript("a.jsonl",
             bash("./connect tr0ub4dor") + bash("DB_PASSWORD=tr0ub4dor make") +
                 line("Write", {{"file_path", "/Users/al/shop/.env"}, {"content", "SALT=pepperoni\n"}}) +
                 bash("cat > .env <<EOF\nPIN=marzipan\nEOF") +
                 line("mcp__db__login", {{"as", {{"password", "letmein"}}}}));
  EXPECT_THAT(imported().out,
              AllOf(HasSubstr("./connect MASKED"), Not(HasSubstr("tr0ub")), Not(HasSubstr("pepper")),
                    Not(HasSubstr("marzipan")), Not(HasSubstr("letmein"))));
}

TEST_F(History, SaysHowManyCallsEachRuleWouldHaveStopped) {
  transcript("a.jsonl", bash("ls") + bash("git push") + bash("git push") +
                            bash("make && git push -u origin a") + bash("npm run format") +
                            line("Read", {{"file_path", "/Users/al/shop/a.md"}}));
  user.write("history.jsonl", imported().out);
  user.write("guard.py", R"(import json, sys
command = json.load(sys.stdin)["tool_input"]["command"]
for text, reason in {"git push": "Only people publish", "rm": "No deleting"}.items():
    if text in command:
        print(reason, file=sys.stderr)
        sys.exit(2)
)");
  const auto seen = user.guardfuzz(
      {"hook", "--cases", "history.jsonl", "--report", "json=r.json", "--", "python3", "guard.py"});
  EXPECT_EQ(seen.code, 0) << seen.out << seen.err;
  EXPECT_THAT(seen.out, AllOf(HasSubstr("stopped 4 of 6 calls"),
                              HasSubstr("3 for `git push` at guard.py:3 (Only people publish"),
                              HasSubstr("1 for `rm`")));
  const auto report = Json::parse(read_file(user.project() / "r.json"));
  EXPECT_EQ(report.at("/history/rules/0/stopped"_json_pointer), 3);
  EXPECT_EQ(report.at("cases").size(), 4);
}

}  // namespace
}  // namespace guardfuzz::testing
