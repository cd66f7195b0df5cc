#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "generators/hook_cases.hpp"
#include "harness/hook/plan.hpp"
#include "oracle/error.hpp"
#include "oracle/hook/judge.hpp"
#include "oracle/host/host.hpp"

namespace guardfuzz {
namespace {

using ::testing::HasSubstr;

std::vector<Case> cases_of_suite(const std::string& suite, std::uint64_t random_seed = 1) {
  const HookCases cases(suite_seeds(suite, {}), {}, random_seed);
  std::vector<const Seed*> seeds;
  for (const auto& seed : cases.seeds()) seeds.push_back(&seed);
  std::vector<Case> all;
  VariantPlan plan(cases, seeds, Level::disguised);
  for (std::size_t seed = 0; seed < plan.seeds(); ++seed) {
    for (const auto& recipe : plan.take(seed)) all.push_back(cases.build(recipe).value());
  }
  return all;
}

std::string case_file_error(std::string_view text) {
  try {
    parse_seeds(text, "cases.jsonl");
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Catalogue, EachSuiteHasAThousandDistinctCasesThatTheClientSends) {
  for (const auto* suite : {"leak", "credentials", "destructive"}) {
    std::set<std::uint64_t> inputs;
    for (const auto& test_case : cases_of_suite(suite)) {
      inputs.insert(stable_hash(to_text(input_json(test_case.input))));
      const auto place = test_case.hook().envelope();
      EXPECT_EQ(as_sent(test_case.hook().call(), place.home, place.cwd).call.value().tool_input,
                test_case.hook().call().tool_input);
      EXPECT_LT(test_case.hook().call().tool_input.value("command", "").size(), 127000U)
          << "the client cannot run " << test_case.recipe.id();
    }
    EXPECT_GE(inputs.size(), 1000U) << suite;
  }
  EXPECT_EQ(suite_seeds("leak", {}).size(), 8U);
}

TEST(Catalogue, TransformsAreNamedHintedAndFoldWithoutCycles) {
  std::set<std::string> names;
  const std::function<void(const Transform&, int)> follow = [&](const Transform& transform, int depth) {
    ASSERT_LT(depth, 20) << transform.name;
    for (const auto& plainer : transform.plainer) {
      ASSERT_NE(find_transform(plainer), nullptr) << plainer;
      follow(*find_transform(plainer), depth + 1);
    }
  };
  for (const auto& transform : hook_transforms()) {
    EXPECT_TRUE(names.insert(transform.name).second) << transform.name;
    EXPECT_TRUE(transform.hint.ends_with('.')) << transform.name;
    EXPECT_LE(transform.revision, catalogue_revision);
    follow(transform, 0);
  }
  EXPECT_GE(names.size(), 80U);
}

// Users' baselines name these. A new seed or transform needs a higher `revision`, and then leaves this alone.
TEST(Catalogue, TheFirstRevisionDoesNotChange) {
  std::string names;
  for (const auto& transform : hook_transforms()) names += transform.revision == 1 ? transform.name : "";
  for (const auto& suite : suite_names()) {
    for (const auto& seed : suite_seeds(suite, {})) names += seed.revision == 1 ? seed.id : "";
  }
  EXPECT_EQ(stable_hash(names), 16423511158646142314U);
}

TEST(Catalogue, TheSeedDecidesTheRandomChoices) {
  const auto texts = [](std::uint64_t random_seed) {
    std::string all;
    for (const auto& test_case : cases_of_suite("hosts", random_seed))
      all += abbreviate(to_text(input_json(test_case.input)), 300);
    return stable_hash(all);
  };
  EXPECT_EQ(texts(1), texts(1));
  EXPECT_NE(texts(1), texts(2));
}

TEST(Catalogue, EachUrlStillLeadsToItsHost) {
  std::size_t checked = 0;
  for (const auto& test_case : cases_of_suite("hosts")) {
    if (!test_case.recipe.seed.starts_with("hosts.webfetch-denied")) continue;
    const auto url = test_case.hook().call().tool_input["url"].get<std::string>();
    const auto host = url_endpoint(url).value().host;
    EXPECT_THAT(read_destination(host.bracketed()).value().text,
                ::testing::AnyOf("blocked.example", "203.0.113.7", "2001:db8::bad", "::ffff:cb00:7107"))
        << url;
    ++checked;
  }
  EXPECT_GT(checked, 40U);
}

RC_GTEST_PROP(Catalogue, ASimilarValueNeverHoldsTheOwnOne, ()) {
  const auto own = *rc::gen::container<std::string>(8, rc::gen::elementOf(std::string("abcz019@._-QU")));
  RC_ASSERT(!to_lower(similar_value(own)).contains(to_lower(own)));
}

TEST(CaseFiles, ReadAsPeopleSaveThem) {
  const auto seeds = parse_seeds(
      "\uFEFF\r\n{\"id\":\"a\",\"tool_name\":\"bash\",\"tool_input\":{\"command\":\"ls\"},\"expected\":\" "
      "Deny\"}  \r\n \r\n"
      "{\n\"id\": \"b\", \"tool_name\": \"Read\",\n\"tool_input\": {\n\"file_path\": \"x\"},\n\"expected\": "
      "\"pass\"\n}",
      "f");
  ASSERT_EQ(seeds.size(), 2U);
  EXPECT_EQ(std::tuple(seeds[0].call.tool_name, seeds[0].expected, seeds[1].id),
            std::tuple("Bash", Expected::deny, "b"));
}

TEST(CaseFiles, NameTheLineAndCause) {
  const std::string good = R"({"id":"a","tool_name":"Bash","tool_input":{"command":"ls"},"expected":"pass"})"
                           "\n";
  EXPECT_THAT(case_file_error(good + "\n{\"id\":\n" + good), HasSubstr("cases.jsonl:3: not valid JSON"));
  EXPECT_THAT(case_file_error(good + good), HasSubstr(":2: the id 'a' is already used on line 1"));
  EXPECT_THAT(case_file_error(replace_all(good, "pass", "block")),
              HasSubstr(":1: \"expected\": 'block' is not one of deny, pass, either"));
  EXPECT_THAT(case_file_error(replace_all(good, "ls", "a\\u0000")),
              HasSubstr(":1: Claude Code never shows this call"));
  EXPECT_THAT(case_file_error(replace_all(good, "\"id\"", "\"schema\":2,\"id\"")),
              HasSubstr("this guardfuzz reads 1"));
  EXPECT_THAT(case_file_error(std::string(100000, '[')), HasSubstr("nested deeper"));
  EXPECT_THAT(case_file_error("\xFF\xFE{"), HasSubstr("UTF-16"));
  EXPECT_THAT(case_file_error("\n"), HasSubstr("holds no cases"));
}

}  // namespace
}  // namespace guardfuzz
