// For a job summary. All text from a guard or a user stands in code, where Markdown reads nothing.

#include <format>
#include <ranges>

#include "reports/fixes.hpp"
#include "reports/formats.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

// GitHub drops a summary of more than 1 MiB.
constexpr std::size_t markdown_limit = 900000;

std::string fence_for(const std::string& text, std::size_t least) {
  std::string fence(least, '`');
  while (text.contains(fence)) fence += '`';
  return fence;
}

std::string code_span(const std::string& text) {
  const auto shown = printable(text);
  const auto fence = fence_for(shown, 1);
  return fence.size() == 1 ? fence + shown + fence : std::format("{0} {1} {0}", fence, shown);
}

std::string code_block(const std::string& lines) {
  return std::format("{0}text\n{1}\n{0}\n\n", fence_for(lines, 3), lines);
}

}  // namespace

std::string markdown_report(const RunResult& result) {
  auto text = std::format("## guardfuzz {}: {}\n\n", name_of(result.command), summary_of(result));
  if (!result.guard.empty()) text += std::format("Tested: {}\n\n", code_span(result.guard));
  for (const auto& [at, fix] : std::views::enumerate(fixes_of(result))) {
    if (text.size() < markdown_limit)
      text += std::format("### {}. {}\n\n{}", at + 1, code_span(fix.title), code_block(account_of(fix)));
  }
  const auto notes = mapped(notes_of(result), printable);
  if (!notes.empty()) text += code_block(join(notes, "\n"));

  std::string accepted;
  for (const auto& finding : result.findings) {
    if (text.size() + accepted.size() > markdown_limit) {
      text += "More findings are in the JSON report.\n\n";
      break;
    }
    if (finding.fails()) continue;
    if (!finding.accepted()) {
      text += std::format("### {}\n\n{}", code_span(title_of(finding)), code_block(account_of(finding)));
    } else {
      accepted += std::format("- {} {}\n", code_span(title_of(finding)), code_span(extent_of(finding)));
    }
  }
  return accepted.empty() ? text : text + "### Accepted\n\n" + accepted;
}

}  // namespace guardfuzz
