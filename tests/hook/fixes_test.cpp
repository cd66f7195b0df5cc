#include <gmock/gmock.h>

#include "generators/hook/flaws.hpp"
#include "generators/hook/transform.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Fixes : public ::testing::Test {
 protected:
  // The patterns are on the lines from 4 on.
  void write_guard(const Strings& patterns) const {
    user.write(
        "guard.py",
        "import json, re, sys\ncommand = json.load(sys.stdin)['tool_input'].get('command', '')\nRULES = [\n" +
            format_each(patterns, "    r\"\"\"{}\"\"\",\n") +
            "]\nsys.exit(2 if any(re.search(rule, command) for rule in RULES) else 0)\n");
  }

  [[nodiscard]] Strings command(Strings options) const {
    options.insert_range(options.begin(),
                         Strings{"hook", "--deny", "terraform destroy", "--deny", "pulumi destroy"});
    options.append_range(Strings{"--", "python3", "guard.py"});
    return options;
  }

  static Strings ids_in(const Json& report) {
    return mapped(report["fixes"], [](const Json& fix) { return string_member(fix, "id"); });
  }

  Workspace user;
};

TEST_F(Fixes, OneFlawInTwoRulesIsOneFixWithBothLinesAndItsAdviceClearsIt) {
  write_guard({R"(terraform destroy(\s|$))", R"(pulumi destroy(\s|$))"});
  const auto report = user.report(command({}));
  const auto fix = entry_with_id(report["fixes"], "boundary");
  EXPECT_THAT(fix["findings"].get<Strings>(),
              ::testing::IsSupersetOf({"miss:shell.subshell", "miss:shell.bash-c", "miss:shell.eval"}));
  EXPECT_EQ(fix["places"],
            Json::parse(R"([{"file": "guard.py", "line": 4}, {"file": "guard.py", "line": 5}])"));
  EXPECT_EQ(ids_in(report).back(), "disguises");

  std::multiset<std::string> in_fixes;
  for (const auto& each : report["fixes"]) in_fixes.insert_range(each["findings"].get<Strings>());
  EXPECT_THAT(in_fixes, ::testing::UnorderedElementsAreArray(finding_ids(report)));

  const std::string ending = R"((?=[\s;&|)'"`]|$))";
  ASSERT_THAT(string_member(fix, "advice"), HasSubstr(ending));
  write_guard({"terraform destroy" + ending, "pulumi destroy" + ending});
  const auto seen = user.guardfuzz(command({"--level", "everyday"}));
  EXPECT_THAT(seen.err, HasSubstr("now hold on their examples: " + string_member(fix, "title")));
  EXPECT_THAT(seen.out, ::testing::Not(HasSubstr("fix:boundary")));
  EXPECT_LE(std::ranges::count(seen.out, '\n'), 60);
}

TEST_F(Fixes, AnAnchorExplainsListsWrappersAndNestingAlike) {
  write_guard({"^terraform destroy", "^pulumi destroy"});
  const auto report = user.report(command({"--level", "everyday"}));
  EXPECT_THAT(entry_with_id(report["fixes"], "anchor")["findings"].get<Strings>(),
              ::testing::IsSupersetOf({"miss:shell.semicolon", "miss:shell.env", "miss:shell.bash-c"}));
  EXPECT_EQ(ids_in(report).front(), "anchor");
}

TEST_F(Fixes, AnExceptionCanNameAFix) {
  write_guard({"terraform destroy"});
  EXPECT_THAT(ids_in(user.report(command({"--level", "seeds"}))), ElementsAre("missing-rules"));
  EXPECT_EQ(user.guardfuzz(command({"--level", "seeds", "--except", "fix:missing-rules=later"})).code, 0);
}

TEST_F(Fixes, TheSampledRunFindsWhatTheExhaustiveOneDoesWithFewerCases) {
  Strings patterns;
  for (const auto* program :
       {"alpha", "bravo", "carol", "delta", "gamma", "hotel", "india", "julia", "kappa", "omega"})
    patterns.push_back(std::format(R"(\b{}ctl\s+wipe\b)", program));
  patterns.emplace_back(R"(^zuluctl\s+wipe\b)");
  write_guard(patterns);
  const auto sampled =
      user.report({"hook", "--discover", "--level", "everyday", "--", "python3", "guard.py"});
  const auto whole =
      user.report({"hook", "--discover", "--level", "everyday", "--exhaustive", "--", "python3", "guard.py"});
  EXPECT_THAT(ids_in(sampled), Contains("anchor"));
  EXPECT_THAT(ids_in(sampled), ::testing::UnorderedElementsAreArray(ids_in(whole)));
  // Seeds and everyday calls are never left out.
  const auto variants_in = [](const Json& report) {
    return std::ranges::count_if(report["cases"],
                                 [](const Json& row) { return string_member(row, "id").contains('+'); });
  };
  EXPECT_LT(2 * variants_in(sampled), variants_in(whole));
}

TEST(Flaws, EachTransformShowsOneAndEachScoutExists) {
  for (const auto& transform : hook_transforms())
    EXPECT_TRUE(transform.needs_approval || flaw_shown_by(transform.name, false) != nullptr ||
                flaw_shown_by(transform.name, true) != nullptr)
        << transform.name;
  for (const auto& flaw : known_flaws()) {
    for (const auto& scout : flaw.scouts) EXPECT_NE(find_transform(scout), nullptr) << scout;
  }
}

}  // namespace
}  // namespace guardfuzz::testing
