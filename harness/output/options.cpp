#include "harness/output/options.hpp"

#include <algorithm>
#include <format>

#include "oracle/error.hpp"
#include "reports/formats.hpp"
#include "targets/files.hpp"
#include "targets/process/descriptor.hpp"

namespace guardfuzz {

namespace {

// So that a long run is not lost at its end.
void check_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw Error("{} is a folder", path.string());
  if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored)) return;
  auto folder = fs::weakly_canonical(fs::absolute(path), ignored).parent_path();
  while (folder.has_relative_path() && !fs::exists(folder, ignored)) folder = folder.parent_path();
  checked(::access((folder / ".").c_str(), W_OK), "write " + path.string());
}

}  // namespace

Options OutputOptions::options() {
  const auto add_exception = [this](const std::string& text) {
    const auto equals = std::min(text.find('='), text.size());
    const auto reason = trim(std::string_view(text).substr(std::min(equals + 1, text.size())));
    if (equals == 0 || reason.empty())
      throw Error("'{}' is not PATTERN=REASON; an exception needs its reason", text);
    exceptions.emplace_back(std::string(trim(text.substr(0, equals))), std::string(reason));
  };
  const auto add_report = [this](const std::string& text) {
    const auto equals = text.find('=');
    if (equals == std::string::npos || equals + 1 == text.size())
      throw Error("'{}' is not FORMAT=PATH, such as json=report.json or json=-", text);
    const auto& format = find_format(text.substr(0, equals));
    const auto path = text.substr(equals + 1);
    if (std::ranges::contains(reports, path, &decltype(reports)::value_type::second))
      throw Error("two reports go to {}", path);

    if (path != "-") check_writable(path);
    reports.emplace_back(format.name, path);
  };
  using enum Trait;
  return with_trait(presentation,
                    {{"report",
                      "FORMAT=PATH",
                      std::format("write a report: {}; - is standard output", join(format_names(), ", ")),
                      add_report,
                      {repeatable, path_after_equals, own_results}},
                     text_option("baseline", "FILE", "fail only on what this file does not accept", baseline,
                                 {path, own_results, needs_same_cases}),
                     switch_option("update-baseline", "accept today's findings", update_baseline,
                                   {command_line_only, own_results, needs_same_cases}),
                     {"except",
                      "PATTERN=REASON",
                      "accept the findings or cases whose id, cause, seed or transform matches",
                      add_exception,
                      {repeatable, adds_to_file, free_text}},
                     switch_option("verbose", "show every finding in full", verbose)});
}

bool OutputOptions::takes_stdout() const {
  return std::ranges::any_of(reports, [](const auto& report) { return report.second == "-"; });
}

}  // namespace guardfuzz
