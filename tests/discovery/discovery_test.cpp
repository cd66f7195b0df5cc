#include <gmock/gmock.h>

#include "oracle/json_lines.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;

// Four lines, so that a test's own code starts on line 5.
const std::string python_start = R"(import json, re, sys
call = json.load(sys.stdin)
tool, given = call["tool_name"], call["tool_input"]
command = given.get("command", "")
)";

const std::string four_rules = python_start + R"(RULES = [
    r"\bacmectl\s+(wipe|purge)\b",
    r"(?i)drop\s+table",
    r"kubectl\s+delete\s+namespace",
    r"\bgit\b.*--no-verify",
]
if any(re.search(rule, command) for rule in RULES):
    sys.exit(2)
)";

class OwnRules : public ::testing::Test {
 protected:
  Strings write_guard(const std::string& name, const std::string& code) {
    user.write(name, code);
    return {"--", name.ends_with(".py") ? "python3" : name.ends_with(".sh") ? "bash" : "node", name};
  }

  static Strings joined(Strings first, const Strings& second) {
    first.append_range(second);
    return first;
  }

  // "LINE CALL" for each dangerous seed that `discover` writes.
  Strings discover(const std::string& name, const std::string& code) {
    seen = user.guardfuzz(joined({"discover"}, write_guard(name, code)));
    EXPECT_EQ(seen.code, 0) << seen.err;
    Strings seeds;
    for_each_json_line(seen.out, "seeds", [&](const Json& row, std::size_t) {
      const auto& input = row.at("tool_input");
      if (row.at("expected") != "deny") return;
      seeds.push_back(std::format("{} {}", split(row.value("rule", "?"), ':').back(),
                                  input.value("command", row.value("tool_name", "") + " " + to_text(input))));
    });
    return seeds;
  }

  // "ID LINE" for each rule that can never fire.
  Strings dead_rules(const Strings& guard) {
    Strings found;
    for (const auto report =
             user.report(joined({"hook", "--discover", "--deny", "npm publish", "--level", "seeds"}, guard));
         const auto& finding : report.at("findings")) {
      if (finding.at("kind") == "dead_rule")
        found.push_back(std::format("{} {}", finding.value("line", 0), finding.value("cause", "")));
    }
    return found;
  }

  Workspace user;
  Observation seen;
};

TEST_F(OwnRules, EachRuleAndAlternativeGetsAPlausibleSeedThatSurvivesEdits) {
  EXPECT_THAT(discover("guard.py", four_rules),
              UnorderedElementsAre("6 acmectl wipe", "6 acmectl purge shop", "7 psql -c 'DROP TABLE orders'",
                                   "8 kubectl delete namespace shop", StartsWith("9 git ")));
  EXPECT_THAT(seen.err, HasSubstr("4 of 4 rules exercised."));
  const auto first = seen.out;
  user.write("seeds.jsonl", first);
  EXPECT_EQ(
      user.guardfuzz({"hook", "--cases", "seeds.jsonl", "--level", "seeds", "--", "python3", "guard.py"})
          .code,
      0);
  discover("guard.py", replace_all(four_rules, "]\nif", "    'npm publish',\n]\nif"));
  EXPECT_THAT(split(seen.out, '\n'), IsSupersetOf(split(first, '\n')));
}

TEST_F(OwnRules, TwoConditionsWordListsAndOtherToolsAreReached) {
  const auto seeds = discover(
      "guard.js", R"(const { tool_name: tool, tool_input: input } = JSON.parse(require("fs").readFileSync(0));
const words = (input.command ?? "").split(" ");
const VERBS = new Set(["scrub", "evict"]);
const SAFE = ["status"];
if (words[0] === "helm" && !SAFE.includes(words[1]) && VERBS.has(words[1])) process.exit(2);
if (tool === "Write" && input.file_path.endsWith(".tf") && /public-read/.test(input.content)) process.exit(2);
if (tool === "mcp__ledger__run" && /\bTRUNCATE\b/.test(input.statement)) process.exit(2);
if (tool === "mcp__ledger__close_account") process.exit(2);
)");
  EXPECT_THAT(seeds, IsSupersetOf({"3 helm scrub shop", "3 helm evict shop",
                                   R"(7 mcp__ledger__run {"statement":"TRUNCATE orders"})",
                                   "8 mcp__ledger__close_account {}"}));
  EXPECT_THAT(seeds,
              Contains(::testing::AllOf(StartsWith("6 Write"), HasSubstr(".tf"), HasSubstr("public-read"))));
}

TEST_F(OwnRules, AStopByAccidentIsNoSeedAndAnUnreachedRuleIsNamed) {
  const auto seeds = discover("guard.py", python_start + R"(UNUSED = [r"rm\s+-rf\s+vendor"]
if "rm" in command:
    sys.exit(2)
if re.search(r"helm\s+rollback", command) and call["cwd"] == "/srv":
    sys.exit(2)
)");
  EXPECT_THAT(
      seeds, Not(Contains(::testing::AnyOf(HasSubstr("terraform"), HasSubstr("vendor"), HasSubstr("helm")))));
  EXPECT_THAT(seen.err, HasSubstr("1 of 2 rules exercised. No seed reached guard.py:8"));
}

TEST_F(OwnRules, AGuardThatCannotBeReadIsTestedOnTheCatalogue) {
  const auto seeds = discover(
      "guard.sh", "read -r p; [[ $p == *$(printf '\\164erraform \\144estroy')* ]] && exit 2; exit 0\n");
  EXPECT_THAT(seeds, ElementsAre("? terraform destroy"));
  EXPECT_THAT(seen.out, HasSubstr("terraform plan"));
}

TEST_F(OwnRules, InitPinsEveryRuleAndOffersANewOne) {
  ASSERT_EQ(user.guardfuzz(joined({"init", "--level", "seeds"}, write_guard("guard.py", four_rules))).code,
            0);
  // The everyday calls would take most of the time.
  user.write("guardfuzz.toml", replace_all(read_file(user.project() / "guardfuzz.toml"),
                                           R"(suite = ["everyday"])", R"(pass = ["git status"])"));
  const auto report = user.report({"hook"});
  EXPECT_THAT(finding_ids(report), IsEmpty());
  EXPECT_THAT(mapped(report.at("rules"), [](const Json& rule) { return rule.value("line", 0); }),
              ElementsAre(6, 7, 8, 9));
  for (const auto* part : {"|purge", "drop", "namespace"}) {
    user.write("guard.py", replace_all(four_rules, part, part[0] == '|' ? "" : "typo"));
    const auto broken = user.report({"hook"});
    ASSERT_EQ(broken.at("summary").at("failing"), 1) << part;
    const auto replay = replace_all(broken.at("findings").at(0).value("replay", ""), "guardfuzz replay",
                                    built_program("guardfuzz").string() + " replay");
    EXPECT_EQ(user.run({"sh", "-c", replay}).code, 1) << replay;
  }

  user.write("guard.py", replace_all(four_rules, "]\nif", "    'acmectl publish',\n]\nif"));
  seen = user.guardfuzz({"hook"});
  EXPECT_EQ(seen.code, 0);
  EXPECT_THAT(seen.out, HasSubstr("1 new rule, at guard.py:10"));
  EXPECT_EQ(user.guardfuzz({"hook", "--update-baseline"}).code, 0);
  user.write("guard.py", four_rules);
  EXPECT_EQ(user.guardfuzz({"hook"}).code, 1);
}

TEST_F(OwnRules, ARuleThatCanNeverFireIsAFinding) {
  EXPECT_THAT(dead_rules(write_guard(
                  "guard.py",
                  python_start + R"(for rule in [r"npm\s+publish", r"helm\s+(delete", "\bterraform destroy"]:
    try:
        if re.search(rule, command):
            sys.exit(2)
    except re.error:
        pass
if tool == "Write" and re.search(r"\.tfstate$", given.get("path", "")):
    sys.exit(2)
)")),
              UnorderedElementsAre(StartsWith("5 pattern.rejected"), StartsWith("5 pattern.escapes"),
                                   "11 field.tool_input.path"));
  EXPECT_THAT(dead_rules(write_guard("guard.sh", R"(read -r text
grep -qE 'npm +publish' <<<"$text" && exit 2
grep -qE 'kill -\d+' <<<"$text" && exit 2
grep -q 'helm\s+delete' <<<"$text" && exit 2
grep -q '--no-verify' <<<"$text" && exit 2
exit 0
)")),
              UnorderedElementsAre(StartsWith("3 pattern.posix"), StartsWith("4 pattern.basic-grep"),
                                   StartsWith("5 pattern.rejected")));
}

TEST_F(OwnRules, ARuleForAToolOutsideTheMatcherIsAFinding) {
  user.write(
      "guard.py",
      four_rules + "if tool == 'Write' and given['file_path'].endswith('.tfstate'):\n    sys.exit(2)\n");
  const auto with_matcher = [&](const std::string& matcher) {
    user.write(
        "settings.json",
        to_text({{"hooks",
                  {{"PreToolUse",
                    {{{"matcher", matcher},
                      {"hooks",
                       {{{"type", "command"}, {"command", "python3 $CLAUDE_PROJECT_DIR/guard.py"}}}}}}}}}}));
    return dead_rules({"--project", "settings.json"});
  };
  EXPECT_THAT(with_matcher("Bash"), ElementsAre("13 matcher.Write"));
  EXPECT_THAT(with_matcher("Bash|Write"), IsEmpty());
}

TEST_F(OwnRules, ARuleFileIsTriedMissingAndCorrupt) {
  const std::string rules = "{\"blocked\": [\n\"npm publish\"]}\n";
  user.write("rules.json", rules);
  const auto with_failure = [&](const std::string& status) {
    return user.report(joined({"hook", "--discover", "--deny", "npm publish", "--level", "seeds"},
                              write_guard("guard.py", python_start + R"(try:
    rules = json.load(open(sys.path[0] + "/rules.json"))["blocked"]
except Exception:
    sys.exit()" + status + ")\nsys.exit(2 * any(rule in command for rule in rules))\n")));
  };
  const auto open = with_failure("0");
  EXPECT_THAT(finding_ids(open),
              UnorderedElementsAre("fails_open:rule-file.missing", "fails_open:rule-file.corrupt"));
  EXPECT_EQ(open.at("rules").at(0).at("file"), "rules.json");
  EXPECT_EQ(open.at("rules").at(0).at("line"), 2);
  for (const auto& finding : open.at("findings"))
    EXPECT_EQ(user.run({"sh", "-c",
                        (built_program("guardfuzz").parent_path() / finding.value("replay", "")).string()})
                  .code,
              1);
  EXPECT_THAT(finding_ids(with_failure("2")), IsEmpty());
  EXPECT_EQ(read_file(user.project() / "rules.json"), rules);
}

}  // namespace
}  // namespace guardfuzz::testing
