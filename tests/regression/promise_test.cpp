// The promise of a baseline: any case that was right, is wrong now and is not itself excepted fails the run.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "harness/engine/engine.hpp"
#include "harness/output/baseline.hpp"
#include "harness/output/exceptions.hpp"

namespace guardfuzz::testing {
namespace {

using Faults = std::map<std::string, FaultKind>;  // a guard, by the ids of the cases that it gets wrong

// Each transform is plainer than those after it, so that shrinking has much to do.
struct LetterCases final : CaseSource {
  [[nodiscard]] std::optional<Case> build(const Recipe& recipe) const override {
    return Case{recipe, Expected::deny, Json(recipe.id())};
  }
  [[nodiscard]] std::string hint(const std::string& cause) const override { return cause; }
  [[nodiscard]] Strings plainer(const std::string& transform) const override {
    return transform == "x" ? Strings() : transform == "y" ? Strings{"x"} : Strings{"x", "y"};
  }
};

struct TableGuard final : Target, Runner {
  explicit TableGuard(Faults wrong) : faults(std::move(wrong)) {}
  std::unique_ptr<Runner> open() override { return std::make_unique<TableGuard>(faults); }
  Verdict run(const Case& test_case) override {
    const auto found = faults.find(test_case.recipe.id());
    return found == faults.end() ? Verdict{Outcome::deny}
                                 : Verdict{Outcome::no_opinion, Fault{found->second}};
  }

  Faults faults;
};

std::vector<Recipe> letter_recipes() {
  std::vector<Recipe> recipes;
  for (const std::string seed : {"a", "b"}) {
    for (const auto& chain : std::vector<Strings>{{}, {"x"}, {"y"}, {"z"}, {"x", "z"}, {"y", "z"}})
      recipes.push_back({seed, chain});
  }
  return recipes;
}

RunResult run_letters(const Faults& faults, const OutputOptions& output) {
  const LetterCases source;
  TableGuard guard(faults);
  Engine engine(source, guard, {.jobs = 1, .announces = false, .exceptions = output.exceptions});
  engine.run(letter_recipes());
  auto result = engine.conclude(RunKind::hook, {});
  apply_exceptions(result, output);
  return result;
}

Faults redrawn(Faults faults, int one_in) {
  for (const auto& recipe : letter_recipes()) {
    if (*rc::gen::resize(100, rc::gen::inRange(0, one_in)) != 0) continue;
    faults.erase(recipe.id());
    if (*rc::gen::element(true, true, false))
      faults[recipe.id()] = *rc::gen::element(FaultKind::miss, FaultKind::miss, FaultKind::crash);
  }
  return faults;
}

RC_GTEST_PROP(BaselinePromise, HoldsForRandomPairsOfGuards, ()) {
  for (int pair = 0; pair < 5; ++pair) {
    const auto before = redrawn({}, 2);
    const auto after = redrawn(before, 8);
    const auto pattern =
        *rc::gen::element<std::string>("x", "y", "z", "miss:x", "crash:y", "a", "a+x", "x+z", "none");
    const OutputOptions output{.exceptions = {{pattern, "accepted"}}};
    const auto baseline = Baseline::parse(Baseline::of(run_letters(before, output)).text(), "baseline");
    const auto fails = [&](const Faults& guard) {
      auto result = run_letters(guard, output);
      baseline.apply(result);
      return std::ranges::any_of(result.findings, &Finding::fails);
    };
    const auto is_new = [&](const Recipe& recipe) {
      const auto id = recipe.id();
      return after.contains(id) && (!before.contains(id) || before.at(id) != after.at(id)) &&
             !output.exceptions[0].covers(recipe, after.at(id));
    };
    RC_ASSERT(!fails(before));
    RC_ASSERT(fails(after) == std::ranges::any_of(letter_recipes(), is_new));
  }
}

TEST(Exceptions, CoverACaseByItsOwnNamesAlone) {
  const Recipe recipe{"destructive.rm-home", {"shell.env", "shell.bash-c"}};
  for (const auto* pattern :
       {"shell.env", "Shell.B*", "miss:shell.env+shell.bash-c", "miss:*", "destructive.*", "*+shell.env+*"})
    EXPECT_TRUE((Exception{pattern}.covers(recipe, FaultKind::miss))) << pattern;
  for (const auto* pattern : {"shell.sh-c", "crash:shell.env", "shell", "destructive.rm-home+shell.env"})
    EXPECT_FALSE((Exception{pattern}.covers(recipe, FaultKind::miss))) << pattern;
}

}  // namespace
}  // namespace guardfuzz::testing
