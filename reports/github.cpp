// Workflow commands, which GitHub Actions turns into annotations.

#include <format>

#include "reports/fixes.hpp"
#include "reports/formats.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

std::string command_data(const std::string& text) {
  return replace_all(replace_all(text, "%", "%25"), "\n", "%0A");
}

std::string command_property(const std::string& text) {
  return replace_all(replace_all(command_data(printable(text)), ":", "%3A"), ",", "%2C");
}

}  // namespace

std::string github_report(const RunResult& result) {
  std::string text;
  const auto annotate = [&](const Finding& finding, const std::string& title, const std::string& account) {
    const auto location = place_of(finding, result);
    text += std::format("::{} {}title={}::{}\n",
                        finding.severity == Severity::note ? "notice" : name_of(finding.severity),
                        location ? std::format("file={},line={},col={},", command_property(location->file),
                                               location->line, location->column)
                                 : "",
                        command_property(title), command_data(account));
  };
  // GitHub shows only the first few of a step. Each of lint's findings has a line of its own.
  const bool by_fix = result.command != RunKind::lint;
  for (const auto& fix : by_fix ? fixes_of(result) : std::vector<Fix>())
    annotate(fix.plainest(), fix.title, account_of(fix));
  for (const auto& finding : result.findings) {
    if (!finding.accepted() && !(by_fix && finding.fails()))
      annotate(finding, title_of(finding), account_of(finding));
  }
  return text + std::format("::notice title=guardfuzz {}::{}\n", name_of(result.command), summary_of(result));
}

}  // namespace guardfuzz
