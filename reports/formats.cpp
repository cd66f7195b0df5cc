#include "reports/formats.hpp"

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
  return mapped(report_formats, [](const auto& format) { return std::string(format.name); });
}

std::string_view version() { return GUARDFUZZ_VERSION; }

}  // namespace guardfuzz
