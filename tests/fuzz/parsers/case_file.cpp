#include <set>

#include "generators/hook/seeds.hpp"
#include "harness/output/baseline.hpp"
#include "oracle/error.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

void check_cases(const std::string& text) {
  const auto seeds = parse_seeds(text, "the file");
  std::set<std::string> ids;
  for (const auto& seed : seeds)
    require(!seed.id.empty() && ids.insert(seed.id).second, "each case has its own id");
  const auto resaved =
      parse_seeds("\xef\xbb\xbf\r\n" + replace_all(without_bom(text), "\n", "\r\n\r\n"), "a copy");
  require(resaved.size() == seeds.size() && resaved.back().call.tool_input == seeds.back().call.tool_input,
          "a BOM, CRLF and blank lines change nothing");
}

void check_baseline(const std::string& text) {
  const auto baseline = Baseline::parse(text, "the file");
  const auto again = Baseline::parse(baseline.text(), "a copy");
  require(again.guarded == baseline.guarded && again.accepted == baseline.accepted,
          "a baseline reads back as itself");
}

// The user's values are filled into the built-in case files.
void check_values(const std::string& own) {
  require(similar_value(own) != own, "a similar value is a different one");
  const GuardedValues values{.own = {own, "second@corp.test"}};
  require(!command_seed("echo " + own, Expected::pass, values).id.empty(), "a command's seed has an id");
  for (const auto& suite : suite_names()) require(!suite_seeds(suite, values).empty(), "a suite has seeds");
}

}  // namespace

// One text, read as a case file and as a baseline; or else "own " and a value.
void case_file(std::string_view input) {
  if (input.starts_with("own ") && !trim(input.substr(4)).empty())
    return check_values(printable(valid_utf8(trim(input.substr(4)))));
  for (const auto check : {check_cases, check_baseline}) {
    try {
      check(std::string(input));
    } catch (const Error& error) {
      require(std::string_view(error.what()).starts_with("the file"),
              std::string("only the file is refused, by name: ") + error.what());
    }
  }
}

}  // namespace guardfuzz::fuzzing
