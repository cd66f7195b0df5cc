#include <gtest/gtest.h>

#include <random>

#include "oracle/shell/syntax.hpp"
#include "oracle/shell/tree.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::shell {
namespace {

// Seeded with a constant on purpose; the engine's output is the same in every standard library.
class Picker {
 public:
  std::string some(const Strings& choices, unsigned most, std::string_view separator) {
    Strings picked(1 + engine_() % most);
    for (auto& text : picked) text = choices[engine_() % choices.size()];
    return join(picked, separator);
  }

  std::size_t below(std::size_t limit) { return engine_() % limit; }

 private:
  std::mt19937 engine_{1};
};

const Strings valid_scripts = {
    "if a ; then b ; elif c ; then d ; else e ; fi > f",
    "while a ; do b & done | c",
    "until ! a \n do b \n done",
    "for i in a b ; do c ; done",
    "for i do c ; done",
    "for ((i=0;i<2;i++)) ; { a ; }",
    "select i in a \n do b ; done",
    "case a in ( b | c ) d ;; e ) ;& f ) g ;;& * ) h \n esac",
    "f ( ) { a ; } 2> b",
    "function f { a ; }",
    "function f ( ) ( a )",
    "a && \n b || ( c ; d ) |& e",
    "time -p ! a | b",
    "x=1 y=(a\nb) c <<< d",
    "a $( b ; c ) \"$( d )\" <( e )",
    "a << X | b \nc\nX\n d",
    "{ a ; b \n } && ((1+2)) # c",
    "a ${x:-b} ${x//\\}/'}'} \"${x:-\"b\"}\" $((1+(2))) $[1]",
    "a $( case b in c ) d ;; esac )",
};

void expect_same_verdict_as_bash(const testing::Workspace& workspace, const std::string& script) {
  // With -n bash reads the text and runs none of it.
  const auto bash = workspace.run({"bash", "-O", "extglob", "-n", "-c", "--", script});
  EXPECT_EQ(!parse(script).error, bash.code == 0) << script << "\n" << bash.err;
}

TEST(BashAgreement, AcceptsWhatBashAccepts) {
  const testing::Workspace workspace;
  auto scripts = valid_scripts;
  scripts.insert(scripts.end(),
                 {"[[ a =~ ^(b|c d)$ && ( -n e || f < g ) ]]", "a $(b <<X\nc\nX\n)", "a $(b <<X\nc\nX)",
                  "((a) ; (b))", "a &\\\n& b", "i\\\nf a; then b; fi", "a @(b|c) !(d)", "{x}>a b",
                  "coproc n { a; }", "a `b \\`c\\``", "a \"${x:-'}'}\"", "a[1]=b c+=d", "a <<X\nb\\\nX\nX",
                  "a $(# )\n)", "!", "a 2>&1>b", "function f (a)"});
  for (const auto& script : scripts) {
    EXPECT_FALSE(parse(script).error) << script;
    expect_same_verdict_as_bash(workspace, script);
  }
}

TEST(BashAgreement, JudgesDamagedScriptsAsBashDoes) {
  const testing::Workspace workspace;
  const auto tokens = split("; & && | ( ) { } \n ! a if then fi do done in esac ;; > ' \" #", ' ');
  Picker picker;
  int rejected = 0;
  for (int round = 0; round < 1500; ++round) {
    auto words = split(picker.some(valid_scripts, 1, ""), ' ');
    auto& word = words[picker.below(words.size())];
    const auto token = picker.some(tokens, 1, "");
    word = picker.some({"", token, word + ' ' + token}, 1, "");
    const auto script = join(words, " ");
    rejected += parse(script).error ? 1 : 0;
    expect_same_verdict_as_bash(workspace, script);
  }
  EXPECT_GT(rejected, 300);
  EXPECT_LT(rejected, 1300);
}

TEST(BashAgreement, LiteralsAreWhatBashPrints) {
  const Strings fragments = {"a",
                             "é",
                             "-",
                             "=",
                             "a#",
                             "%",
                             ",",
                             "]",
                             "}",
                             "''",
                             "\"\"",
                             "'$a \\'",
                             "'\"'",
                             "\"'\"",
                             "\\ ",
                             "\\\\",
                             "\\'",
                             "\\$",
                             "\\*",
                             "a\\\nb",
                             "'\\\n'",
                             "\"\\\n\"",
                             "\"\\a\\$\\\"\\\\\\`\"",
                             "\"* ~ {a,b}\"",
                             "\"$\"",
                             "$\"a b\"",
                             "$'\\x41\\x4g\\xg'",
                             "$'\\101\\18\\777'",
                             "$'\\u00e9\\U0001F600'",
                             "$'\\n\\t\\e\\'\\\"\\?\\q'",
                             "$'\\cA\\c?'",
                             "$'a\\0b'"};
  Picker picker;
  std::string script = "printf '%s\\0'";
  for (int round = 0; round < 3000; ++round) script += ' ' + picker.some(fragments, 5, "");
  testing::Workspace workspace;
  workspace.environment["LC_ALL"] = "C.UTF-8";
  const auto printed = split(workspace.run({"bash"}, script).out, '\0');
  const auto tokens = tokenize(script).value();
  ASSERT_EQ(tokens.size() - 2, printed.size() - 1);
  for (std::size_t at = 2; at < tokens.size(); ++at)
    EXPECT_EQ(tokens[at].literal, printed[at - 2]) << tokens[at].text;
}

}  // namespace
}  // namespace guardfuzz::shell
