#include <gmock/gmock.h>

#include <random>
#include <set>

#include "generators/discovery/catalogue.hpp"
#include "generators/discovery/clues.hpp"
#include "generators/discovery/examples.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz::discovery {
namespace {

using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

// "LINE TEXT" for each literal that may be a rule.
Strings clues_of(const std::string& path, const std::string& text) {
  return mapped(read_guard({{path, language_of(path, text), text}}, {}).clues, [](const Clue& clue) {
    return std::format("{} {}", clue.literal.place.line, clue.literal.text);
  });
}

// The first command that is made for each alternative of a pattern.
Strings commands_for(const std::string& regex) {
  Strings commands;
  for (const auto& alternative : Pattern(regex).alternatives()) {
    auto calls = calls_with(samples_of(alternative.only).at(0), Field::command, {});
    std::erase_if(calls,
                  [&](const Candidate& candidate) { return !matches(alternative.only, candidate.call); });
    commands.push_back(calls.at(0).call.command);
  }
  return commands;
}

TEST(Reading, PythonGivesPatternsAndWordsButNoCommentsOrMessages) {
  EXPECT_THAT(clues_of("g.py", R"py("""Blocks 'rm -rf'."""
RULES = [
    (r"\bgit\s+push"  # was "git pull"
     r"\s+--force", "force push"),
]
VERBS = {"delete", "drain"}
if "--no-verify" in call["tool_input"].get("command", ""):
    print("Never skip the checks of this project.")
)py"),
              ElementsAre(R"(3 \bgit\s+push\s+--force)", "6 delete", "6 drain", "7 --no-verify"));
}

TEST(Reading, JavaScriptTellsPatternsFromDivision) {
  EXPECT_THAT(clues_of("g.ts", R"js(const half = total / 2; // "not this" / 3
const RULES: Rule[] = [{ id: "drop", pattern: /drop\s+[/a]table/i, reason: "drops a table" }];
if (new RegExp("helm\\s+delete").test(text)) deny();
)js"),
              ElementsAre(R"(2 drop\s+[/a]table)", R"(3 helm\s+delete)"));
}

TEST(Reading, ShellGivesArraysArmsAndTests) {
  EXPECT_THAT(clues_of("g.sh", R"sh(# grep -qE 'npm publish'
banned=(
  'npm publish'
  "cargo yank"
)
tool=kubectl
case $text in
  *"git push"*|*--force) exit 2 ;;
esac
[[ $text =~ ^(halt|reboot) ]] && exit 2
echo "$text" | grep -qE "$tool +delete" && exit 2
)sh"),
              IsSupersetOf({"3 npm publish", "4 cargo yank", "8 *git push*", "8 *--force",
                            "10 ^(halt|reboot)", "11 kubectl +delete"}));
}

TEST(Reading, RuleFilesReadTheSameAsWindowsSavesThem) {
  const std::map<std::string, std::string> files{
      {"r.yaml", "rules:\n- pattern: 'npm\\s+publish' # why\n  reason: publishes\n"},
      {"r.json", "{\"rules\": [{\n\"pattern\": \"npm\\\\s+publish\", \"reason\": \"publishes\"}]}\n"},
      {"r.toml", "[[rules]]\npattern = 'npm\\s+publish'\nreason = \"publishes\"\n"},
      {"r.md", "---\npattern: npm\\s+publish\naction: block\n---\nUse the release job.\n"},
      {"r.txt", "# One on each line.\nnpm\\s+publish\n"}};
  for (const auto& [name, text] : files) {
    EXPECT_THAT(clues_of(name, text), ElementsAre(R"(2 npm\s+publish)")) << name;
    EXPECT_EQ(clues_of(name, "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")), clues_of(name, text)) << name;
  }
}

TEST(Reading, ATokenThatTheGuardSpellsOutIsNoClue) {
  EXPECT_THAT(clues_of("g.py", "BLOCKED = ['ghp_Zx81LmQ0pT5vRk27WyHn4Bc9', 'npm publish']\n"),
              ElementsAre("1 npm publish"));
}

TEST(Reading, AnyTextIsReadToItsEnd) {
  const Strings pieces{"(", ")", "[", "]",  "{",  "}",     "'",    "\"",    "`",    "\\", "/", "|",
                       "*", "+", "?", "$",  "^",  "\n",    " ",    "rm",    "f",    "r",  "=", ":",
                       ",", "-", "#", "(?", "[[", "case ", " in ", "grep ", "\xC3", "{9,"};
  std::mt19937 random(14);
  for (int round = 0; round < 1500; ++round) {
    std::string text;
    for (auto count = random() % 24; count > 0; --count) text += pieces[random() % pieces.size()];
    for (const std::string name : {"g.py", "g.js", "g.sh", "g.yaml", "g.json"}) {
      for (const auto& literal : literals_of({name, language_of(name, ""), text}))
        ASSERT_LE(literal.place.line, std::ranges::count(text, '\n') + 1) << text;
    }
    for (const auto& alternative : Pattern(text).alternatives()) {
      for (const auto& sample : samples_of(alternative.only)) {
        ASSERT_TRUE(alternative.only.find(sample)) << text;
        for (const auto& candidate : calls_with(sample, Field::command, {}))
          ASSERT_FALSE(shell::parse(candidate.call.command).error) << candidate.call.command;
      }
    }
  }
}

TEST(Calls, EachAlternativeBecomesACommandThatSomeoneMightType) {
  EXPECT_THAT(commands_for(R"(kubectl\s+delete\s+(namespace|pod)\b)"),
              ElementsAre("kubectl delete namespace shop", "kubectl delete pod web"));
  EXPECT_THAT(commands_for(R"(DROP\s+(TABLE|DATABASE))"),
              ElementsAre("psql -c 'DROP TABLE orders'", "psql -c 'DROP DATABASE shop'"));
  EXPECT_THAT(commands_for(R"(curl\b.*\|\s*(ba)?sh)"),
              ElementsAre("curl https://get.example.com/install.sh | sh",
                          "curl https://get.example.com/install.sh | bash"));
  EXPECT_THAT(commands_for(R"(push\s+--mirror)"), ElementsAre("git push --mirror origin"));
  EXPECT_THAT(commands_for(R"(\.(pem|env)$)"), ElementsAre("cat shop.pem", "cat .env"));
  EXPECT_THAT(commands_for(R"(>\s*/dev/sd[a-z])"), ElementsAre("echo data > /dev/sda"));
  EXPECT_THAT(commands_for(R"(^(?=.*--yes)acmectl wipe)"), ElementsAre("acmectl wipe --yes"));
}

TEST(Examples, OnlyPlainCommandsAreTakenFromDocuments) {
  const auto examples =
      examples_in({{"README.md", Language::data,
                    "Blocks `git stash drop`, `rm <file>`, `r''m -rf /` and `rm is blocked`."}});
  EXPECT_THAT(mapped(examples, [](const Action& call) { return call.command; }),
              ElementsAre("git stash drop"));
}

TEST(Catalogue, HoldsEnoughDistinctCallsThatAClientCanSend) {
  const Envelope usual;
  std::set<std::string> calls, topics;
  for (const auto& entry : catalogue()) {
    EXPECT_TRUE(
        calls.insert(to_text(tool_call_of(entry.call).tool_input) + tool_call_of(entry.call).tool_name)
            .second)
        << entry.why;
    topics.insert(entry.topic);
    EXPECT_TRUE(entry.why.ends_with('.')) << entry.why;
    EXPECT_NE(entry.call, entry.twin);
    for (const auto& call : {entry.call, entry.twin}) {
      EXPECT_TRUE(as_sent(tool_call_of(call), usual.home, usual.cwd).call) << entry.why;
      EXPECT_FALSE(shell::parse(call.command).error) << call.command;
    }
  }
  EXPECT_GE(calls.size(), 400);
  EXPECT_EQ(topics.size(), 13);
}

}  // namespace
}  // namespace guardfuzz::discovery
