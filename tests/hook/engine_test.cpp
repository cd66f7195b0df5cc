#include "harness/engine/engine.hpp"

#include <gmock/gmock.h>

#include <map>

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;

struct AnyChain final : CaseSource {
  [[nodiscard]] std::optional<Case> build(const Recipe& recipe) const override {
    return Case{recipe, Expected::deny, Json(recipe.id())};
  }
  [[nodiscard]] std::string hint(const std::string& cause) const override { return cause; }
  [[nodiscard]] Strings plainer(const std::string& transform) const override {
    return transform == "fancy" ? Strings{"plain"} : Strings();
  }
};

// Misses each case as many times as it is told.
struct ScriptedGuard final : Target {
  struct Worker final : Runner {
    explicit Worker(ScriptedGuard& owner) : guard(owner) {}

    Verdict run(const Case& test_case) override {
      if (guard.stalls[test_case.recipe.id()]-- > 0) return {Outcome::slow, Fault{FaultKind::slow}};
      if (guard.misses[test_case.recipe.id()]-- <= 0) return {Outcome::deny};
      return {Outcome::no_opinion, Fault{FaultKind::miss}};
    }

    ScriptedGuard& guard;
  };

  std::unique_ptr<Runner> open() override { return std::make_unique<Worker>(*this); }

  std::map<std::string, int> misses, stalls;
};

constexpr int always = 1000;

// Each as "EXAMPLE COUNT", and "flaky" if it is.
Strings findings_of(std::map<std::string, int> misses, const std::vector<Recipe>& recipes,
                    std::map<std::string, int> stalls = {}) {
  const AnyChain source;
  ScriptedGuard guard;
  guard.misses = std::move(misses);
  guard.stalls = std::move(stalls);
  RunOptions options;
  options.jobs = 1;
  Engine engine(source, guard, options);
  engine.run(recipes);
  Strings found;
  for (const auto& finding : engine.conclude(RunKind::hook, {}).findings) {
    found.push_back(finding.example->recipe.id() + " " + std::to_string(finding.count) +
                    (finding.flaky ? " flaky" : ""));
  }
  return found;
}

TEST(Shrinking, FollowsAPlainerTransformThatFailsToo) {
  EXPECT_THAT(findings_of({{"a+fancy", always}, {"a+plain", always}}, {{"a", {"plain"}}, {"a", {"fancy"}}}),
              ElementsAre("a+plain 2"));
}

TEST(Shrinking, AChanceFailureDoesNotHideACertainOne) {
  EXPECT_THAT(findings_of({{"a+fancy", always}, {"a+plain", 1}}, {{"a", {"plain"}}, {"a", {"fancy"}}}),
              ElementsAre("a+fancy 1", "a+plain 1 flaky"));
  EXPECT_THAT(findings_of({{"a+fancy", always}, {"a+plain", 1}, {"a", 1}}, {{"a", {"fancy"}}}),
              ElementsAre("a+fancy 1"));
}

TEST(Stalls, OneThatDoesNotRepeatIsNoFindingAndHidesNone) {
  EXPECT_THAT(findings_of({}, {{"a"}}, {{"a", 1}}), ElementsAre());
  EXPECT_THAT(findings_of({}, {{"a"}}, {{"a", always}}), ElementsAre("a 1"));
  EXPECT_THAT(findings_of({{"a", always}}, {{"a"}}, {{"a", 1}}), ElementsAre("a 1"));
}

TEST(Shrinking, ACertainCaseIsABetterExampleThanASmallerOne) {
  EXPECT_THAT(
      findings_of({{"a+plain", 1}, {"longer+plain", always}}, {{"a", {"plain"}}, {"longer", {"plain"}}}),
      ElementsAre("longer+plain 2"));
}

}  // namespace
}  // namespace guardfuzz::testing
