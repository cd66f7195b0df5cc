#include "reports/formats.hpp"

#include <algorithm>
#include <array>

#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

constexpr std::array report_formats{
    ReportFormat{"json", json_report},     ReportFormat{"junit", junit_report},
    ReportFormat{"sarif", sarif_report},   ReportFormat{"markdown", markdown_report},
    ReportFormat{"github", github_report}, ReportFormat{"html", html_report},
};

}  // namespace

const ReportFormat& find_format(std::string_view name) {
  const auto* found = std::ranges::find(report_formats, to_lower(trim(name)), &ReportFormat::name);
  if (found == report_formats.end()) throw Error("'{}' is not one of {}", name, join(format_names(), ", "));
  return *found;
}

Strings format_names() {
  Strings names;
  for (const auto& format : report_formats) names.emplace_back(format.name);
  return names;
}

std::string_view version() { return GUARDFUZZ_VERSION; }

}  // namespace guardfuzz
