#include <set>

#include "generators/hook/seeds.hpp"
#include "harness/baseline.hpp"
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

}  // namespace

// One text, read as a case file and as a baseline.
void case_file(std::string_view input) {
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
