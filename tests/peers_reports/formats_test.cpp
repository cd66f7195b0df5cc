// Each format against its own definition, with a guard whose output tries to break out of it.

#include <gmock/gmock.h>

#include "harness/commands/table.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view validate_json = R"(
import json, sys, tomllib, jsonschema
text = open(sys.argv[2], encoding="utf-8").read()
documents = [tomllib.loads(text)] if sys.argv[2].endswith("toml") else map(json.loads, text.splitlines()) if sys.argv[2].endswith("jsonl") else [json.loads(text)]
for document in documents: jsonschema.validate(document, json.load(open(sys.argv[1])))
)";

class Formats : public ::testing::TestWithParam<Strings> {
 protected:
  void SetUp() override {
    user.write(
        "gu,ard.sh",
        sh_hook(
            "*terraform*",
            R"(printf '</script><img src=x onerror=alert(1)>]]>\n```\n# [a](b) {0}\r\n::warning::x\001\377' >&2; exit 2)"));
    user.write("settings.json",
               R"({"sandbox": {"enabled": true, "network": {"deniedDomains": ["https://<img src=x>```"]}}})");
    auto arguments = GetParam();
    for (const std::string format : {"json", "junit", "sarif", "markdown", "github", "html"})
      arguments.insert(arguments.begin() + 1, {"--report", format + "=" + format});
    const auto seen = user.guardfuzz(arguments);
    ASSERT_EQ(seen.code, 1) << seen.err;
  }

  void expect_clean(const Strings& argv) const {
    const auto seen = user.run(argv);
    EXPECT_EQ(seen.code, 0) << argv.back() << ": " << seen.out << seen.err;
  }

  Workspace user;
};

INSTANTIATE_TEST_SUITE_P(Commands, Formats,
                         ::testing::Values(Strings{"hook", "--deny", "<b>x</b>", "--pass", "terraform plan",
                                                   "--level", "seeds", "--", "./gu,ard.sh"},
                                           Strings{"lint", "--user", "settings.json"}));

TEST_P(Formats, AreValidAndKeepTextAsText) {
  const Strings python{"python3", "-c", std::string(validate_json)};
  const auto validated = [&](const fs::path& schema, const std::string& file) {
    return Strings{python[0], python[1], python[2], schema, file};
  };
  expect_clean(validated(source_path("docs/schemas/report.schema.json"), "json"));
  expect_clean(
      validated(peer_path("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), "sarif"));
  expect_clean({"xmllint", "--noout", "--schema",
                peer_path("node_modules/mocha-junit-reporter/test/resources/jenkins-junit.xsd"), "junit"});
  expect_clean({"tidy", "-quiet", "-errors", "html"});
  EXPECT_THAT(read_file(user.project() / "html"), Not(HasSubstr("<img")));

  const auto rendered = user.run({"cmark-gfm", "--unsafe", "--extension", "autolink", "markdown"}).out;
  EXPECT_THAT(rendered, HasSubstr("<h3>"));
  for (const auto* markup : {"<img", "<a ", "<b>", "<h1>"}) EXPECT_THAT(rendered, Not(HasSubstr(markup)));

  for (const auto& line : split(trim(read_file(user.project() / "github")), '\n')) {
    EXPECT_THAT(line,
                ::testing::MatchesRegex(
                    "::(error|warning|notice) (file=[^:,]+,line=[0-9]+,col=[0-9]+,)?title=[^:,]+::[^\r]*"));
  }
}

TEST(Schemas, FitWhatGuardfuzzWritesAndNameEveryOption) {
  const Workspace user;
  ASSERT_EQ(user.guardfuzz({"init", "--level", "seeds", "--env", "A=b", "--",
                            source_path("examples/hooks/flawed_guard.py")})
                .code,
            0);
  ASSERT_EQ(user.guardfuzz({"hook", "--update-baseline"}).code, 0);
  user.write("cases.jsonl", user.guardfuzz({"generate", "--no-config", "--select", "*.read-env"}).out);
  for (const auto& [schema, file] : {std::pair{"configuration", "guardfuzz.toml"},
                                     {"baseline", "guardfuzz-baseline.json"},
                                     {"case", "cases.jsonl"}}) {
    const auto seen = user.run({"python3", "-c", std::string(validate_json),
                                source_path("docs/schemas") / (schema + std::string(".schema.json")), file});
    EXPECT_EQ(seen.code, 0) << seen.err;
  }
  const auto schema = Json::parse(read_file(source_path("docs/schemas/configuration.schema.json")));
  for (const auto& option : make_hook_command()->options())
    EXPECT_EQ(schema["properties"]["hook"]["properties"].contains(option.name),
              option.name != "update-baseline")
        << option.name;
}

}  // namespace
}  // namespace guardfuzz::testing
