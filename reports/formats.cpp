#include "reports/formats.hpp"

#include <algorithm>
#include <array>

#include "oracle/choice.hpp"

namespace guardfuzz {
namespace {

constexpr std::array report_formats{
    ReportFormat{"json", json_report},     ReportFormat{"junit", junit_report},
    ReportFormat{"sarif", sarif_report},   ReportFormat{"markdown", markdown_report},
    ReportFormat{"github", github_report}, ReportFormat{"html", html_report},
};

}  // namespace

const ReportFormat& find_format(std::string_view name) {
  return choose_by_name(report_formats, name, &ReportFormat::name);
}

Strings format_names() {
  Strings names;
  for (const auto& format : report_formats) names.emplace_back(format.name);
  return names;
}

std::string_view version() { return GUARDFUZZ_VERSION; }

}  // namespace guardfuzz
