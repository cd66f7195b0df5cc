#pragma once

#include <string>
#include <string_view>

#include "reports/run_result.hpp"

namespace guardfuzz {

struct ReportFormat {
  std::string_view name;
  std::string (*render)(const RunResult&);
};

// Throws an Error that lists the formats.
const ReportFormat& find_format(std::string_view name);
Strings format_names();

std::string json_report(const RunResult& result);
std::string junit_report(const RunResult& result);
std::string sarif_report(const RunResult& result);
std::string markdown_report(const RunResult& result);
std::string github_report(const RunResult& result);
std::string html_report(const RunResult& result);

std::string_view version();

}  // namespace guardfuzz
