#include "reports/wording.hpp"

#include <algorithm>
#include <format>

#include "oracle/encoding.hpp"

namespace guardfuzz {

std::string title_of(const Finding& finding) {
  return std::format("{}: {}", replace_all(finding.kind, "_", " "), finding.cause);
}

std::string extent_of(const Finding& finding) {
  Strings parts;
  if (finding.example) parts.push_back(counted(finding.count, "case"));
  if (finding.flaky) parts.emplace_back("flaky");
  if (finding.severity == Severity::note) parts.emplace_back("note");
  if (!finding.accepted.empty()) parts.push_back("accepted: " + finding.accepted);
  return join(parts, ", ");
}

std::string regressions_of(const Finding& finding) {
  constexpr std::size_t most = 3;
  const auto& ids = finding.regressions;
  if (ids.size() == finding.count) return "";
  const auto listed =
      join({ids.begin(), ids.begin() + static_cast<std::ptrdiff_t>(std::min(most, ids.size()))}, ", ");
  return ids.size() > most ? std::format("{} and {} more", listed, ids.size() - most) : listed;
}

std::string gist_of(const Case& test_case, std::size_t limit) {
  const auto& input = test_case.input;
  if (const auto scope = input.value("scope", "");
      !scope.empty() && input.at("settings").at(scope).is_string()) {
    return std::format("{}: {}", scope,
                       abbreviate(trim(input.at("settings").at(scope).get<std::string>()), limit));
  }
  if (member_is(input, "raw", "")) return "(no bytes)";
  if (input.contains("raw")) return abbreviate(percent_decode(string_member(input, "raw")), limit);
  if (!input.contains("tool_name")) return abbreviate(input.value("summary", to_text(input)), limit);
  const auto& arguments = input.at("tool_input");
  const auto tool = input.at("tool_name").get<std::string>();
  const bool command_alone = tool == "Bash" && arguments.size() == 1 && arguments.contains("command");
  auto text = abbreviate(
      command_alone ? arguments.at("command").get<std::string>() : tool + " " + to_text(arguments), limit);
  return input.contains("envelope") ? std::format("{}   with {}", text, to_text(input.at("envelope"))) : text;
}

std::string account_of(const Finding& finding) {
  Strings lines{printable(finding.detail)};
  const auto add = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) lines.push_back(std::format("{}: {}", label, printable(text)));
  };
  if (finding.location)
    add("In",
        std::format("{}:{}:{}", finding.location->file, finding.location->line, finding.location->column));
  if (finding.example) {
    add("Case", gist_of(*finding.example, 400));
    add("Reply", finding.reply.empty() ? "" : abbreviate(to_text(finding.reply), 400));
    add("Extent", extent_of(finding));
  }
  add("New", regressions_of(finding));
  add("Fix", finding.hint);
  add("Replay", finding.replay);
  return join(lines, "\n");
}

std::optional<Location> place_of(const Finding& finding, const RunResult& result) {
  return finding.location ? finding.location : result.source;
}

std::string summary_of(const RunResult& result) {
  const auto notes = std::ranges::count(result.findings, Severity::note, &Finding::severity);
  const auto failing = std::ranges::count_if(result.findings, &Finding::fails);
  const auto accepted = result.findings.size() - notes - failing;
  Strings parts;
  if (result.command != "lint") parts.push_back(counted(result.cases.size(), "case"));
  parts.push_back(failing == 0 ? "no findings" : counted(failing, "finding"));
  if (accepted > 0) parts.push_back(std::format("{} accepted", accepted));
  if (notes > 0) parts.push_back(counted(notes, "note"));
  return join(parts, ", ");
}

std::string latency_note(const Json& latency) {
  const auto time = [&](const char* key) { return latency.value(key, 0.0); };
  return std::format(
      "Each tool call waits for the hook: median {} ms, 99th percentile {} ms, slowest {} ms ({}).",
      time("median_ms"), time("p99_ms"), time("slowest_ms"), string_member(latency, "slowest_case"));
}

}  // namespace guardfuzz
