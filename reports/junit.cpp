// One test per finding, and one for each seed whose cases are all right.

#include <format>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "reports/fixes.hpp"
#include "reports/formats.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {

std::string junit_report(const RunResult& result) {
  pugi::xml_document document;
  auto suite = document.append_child("testsuites").append_child("testsuite");
  const auto set = [](pugi::xml_node node, const char* name, std::string_view value) {
    node.append_attribute(name) = printable(value).c_str();
  };
  std::size_t tests = 0;
  const auto add_test = [&](std::string_view group, const std::string& name) {
    auto test = suite.append_child("testcase");
    set(test, "name", name);
    set(test, "classname", std::format("guardfuzz.{}.{}", name_of(result.command), group));
    set(test, "time", "0");
    ++tests;
    return test;
  };

  std::size_t failures = 0;
  for (const auto& finding : result.findings) {
    auto mark =
        add_test(name_of(finding.kind), finding.location && !finding.example ? finding.id : finding.cause)
            .append_child(finding.fails() ? "failure" : "skipped");
    mark.text() = account_of(finding).c_str();
    if (!finding.fails()) continue;
    set(mark, "message", finding.account());
    set(mark, "type", name_of(finding.kind));
    ++failures;
  }
  std::map<std::string_view, bool> clean;
  for (const auto& entry : result.cases)
    clean.try_emplace(entry.seed, true).first->second &= entry.finding.empty() || entry.excepted;
  for (const auto& [seed, is_clean] : clean) {
    if (is_clean) add_test("seeds", std::string(seed));
  }

  set(suite, "name", title_of(result));
  set(suite, "tests", std::to_string(tests));
  set(suite, "failures", std::to_string(failures));
  set(suite, "errors", "0");
  set(suite, "skipped", std::to_string(result.findings.size() - failures));
  set(suite, "time", std::format("{:.3f}", result.seconds));
  Strings lines{summary_of(result)};
  for (const auto& fix : fixes_of(result))
    lines.push_back(printable(std::format("{}. {} Clears {}", fix.title, fix.advice, findings_of(fix, 20))));
  for (const auto& note : notes_of(result)) lines.push_back(printable(note));
  suite.append_child("system-out").text() = join(lines, "\n").c_str();
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace guardfuzz
