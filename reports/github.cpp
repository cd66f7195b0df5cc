// Workflow commands, which GitHub Actions turns into annotations.

#include <format>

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
  for (const auto& finding : result.findings) {
    if (finding.accepted()) continue;
    const auto location = place_of(finding, result);
    text += std::format("::{} {}title={}::{}\n",
                        finding.severity == Severity::note ? "notice" : name_of(finding.severity),
                        location ? std::format("file={},line={},col={},", command_property(location->file),
                                               location->line, location->column)
                                 : "",
                        command_property(title_of(finding)), command_data(account_of(finding)));
  }
  return text + std::format("::notice title=guardfuzz {}::{}\n", name_of(result.command), summary_of(result));
}

}  // namespace guardfuzz
