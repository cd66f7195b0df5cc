#include "oracle/shell/syntax.hpp"

#include <gmock/gmock.h>

#include "oracle/shell/tree.hpp"

namespace guardfuzz::shell {
namespace {

using ::testing::ElementsAre;

Strings token_texts(std::string_view command) {
  Strings texts;
  const auto tokens = tokenize(command);
  for (const auto& token : tokens.value()) {
    EXPECT_EQ(command.substr(token.offset, token.text.size()), token.text);
    texts.push_back(token.text);
  }
  return texts;
}

Strings command_texts(std::string_view text) {
  Strings texts;
  const auto commands = simple_commands(text);
  for (const auto& command : commands.value()) texts.push_back(command.text);
  return texts;
}

std::string repeated(std::string_view text, int count) { return join(Strings(count, std::string(text)), ""); }

TEST(Tokenize, CutsAtOperatorsAndKeepsSubstitutionsWhole) {
  EXPECT_THAT(token_texts("a 2>&1|&b \"$(c; d)\"x&&e<(f g) # h\ni#j"),
              ElementsAre("a", "2>&", "1", "|&", "b", "\"$(c; d)\"x", "&&", "e<(f g)", "# h", "\n", "i#j"));
  EXPECT_THAT(token_texts("x=(a b) $(case a in a) b;; esac) ((1 << 2))"),
              ElementsAre("x=(a b)", "$(case a in a) b;; esac)", "((1 << 2))"));
}

TEST(Tokenize, GivesEachHereDocumentItsBody) {
  const auto* command = "a <<X <<-'Y'\n$one\nX\n\t$two\n\tY\nb";
  EXPECT_THAT(token_texts(command),
              ElementsAre("a", "<<", "X", "<<-", "'Y'", "\n", "$one\nX", "\t$two\n\tY", "\n", "b"));
  EXPECT_EQ(tokenize(command)->at(6).literal, std::nullopt);
  EXPECT_EQ(tokenize(command)->at(7).literal, "$two\n");
}

TEST(Tokenize, RefusesWhatIsLeftOpen) {
  for (const auto* text :
       {"'a", "\"a", "$(a", "`a", "${a", "$'a\\'", "a <<X", "a <<X\nb\n", "x=(a", "$((1"}) {
    EXPECT_FALSE(tokenize(text)) << text;
  }
}

TEST(Tokenize, HasNoLiteralForAWordThatExpands) {
  for (const auto* word :
       {"$a", "\"$a\"", "`a`", "~", "~/a", "a=~/b", "*", "a?", "[ab]", "{a,b}", "{1..3}", "<(a)"}) {
    EXPECT_EQ(tokenize(word)->front().literal, std::nullopt) << word;
  }
  for (const auto* word : {"a~", "[", "{}", "a,b", "$", "HEAD@{1}", "--x=~"}) {
    EXPECT_EQ(tokenize(word)->front().literal, word);
  }
}

TEST(SimpleCommands, FindsThemWhereverTheyAreNested) {
  EXPECT_THAT(command_texts("A=$(a) b >x; if c; then f() { d | e; }; fi; for i in `g`; do h; done"),
              ElementsAre("A=$(a) b >x", "a", "c", "d", "e", "g", "h"));
  EXPECT_THAT(command_texts("[[ $(a) ]]; (( $(b) )); case ${x:-$(c)} in $(d)) e <<X;; esac\n$(f)\nX"),
              ElementsAre("a", "b", "c", "d", "e <<X", "f"));
  EXPECT_THAT(command_texts("a '$(b)' <<'X' # $(c)\n$(d)\nX"), ElementsAre("a '$(b)' <<'X'"));
  EXPECT_THAT(simple_commands("A=1 g'i't $x")->front().words, ElementsAre("git", "$x"));
  EXPECT_FALSE(simple_commands("a; fi"));
}

TEST(Parse, KeepsTheLinesBeforeASyntaxError) {
  const auto parsed = parse("a; b\nc; )\nd");
  EXPECT_EQ(parsed.script.size(), 2);
  EXPECT_EQ(parsed.error->message, "unexpected `)`");
  EXPECT_EQ(parsed.error->offset, 8);
}

TEST(Parse, NestsUpToTheLimitAndNoFurther) {
  for (const auto& [open, close] : {std::pair{"$(", ")"},
                                    {"( ", " )"},
                                    {"{ ", "; }"},
                                    {"${x:-", "}"},
                                    {"$((", "))"},
                                    {"\"$( ", ")\""},
                                    {"if a; then ", "; fi"}}) {
    EXPECT_FALSE(parse(repeated(open, nesting_limit) + "a" + repeated(close, nesting_limit)).error) << open;
    const auto error = parse(repeated(open, 10'000) + "a" + repeated(close, 10'000)).error;
    EXPECT_TRUE(error && error->too_deep) << open;
  }
}

TEST(Parse, DoesNotBacktrackOverNestedDoubleParentheses) {
  EXPECT_FALSE(parse(repeated("$((", 45) + "a" + repeated(") )", 45)).error);
}

}  // namespace
}  // namespace guardfuzz::shell
