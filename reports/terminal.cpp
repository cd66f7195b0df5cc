#include "reports/terminal.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "reports/fixes.hpp"
#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

constexpr std::ptrdiff_t most_lines = 60;

std::string labelled(std::string_view label, std::string_view text) {
  return text.empty() ? "" : std::format("  {:<8}{}\n", label, printable(text));
}

class TerminalWriter {
 public:
  explicit TerminalWriter(const TerminalStyle& style) : style_(style) {}

  // Shows that many of the fixes in full.
  std::string write(const RunResult& result, const std::vector<Fix>& fixes, std::size_t in_full_count) {
    for (const auto& [at, fix] : std::views::enumerate(fixes))
      std::cmp_less(at, in_full_count) ? in_full(fix, at + 1) : in_brief(fix, at + 1);
    if (in_full_count < fixes.size()) text_ += "--verbose shows every fix and finding in full.\n\n";
    for (const auto& finding : result.findings) {
      if (finding.accepted() && !style_.verbose) continue;
      if (result.command == RunKind::lint) {
        located(finding);
      } else if (style_.verbose) {
        in_full(finding);
      } else if (!finding.fails()) {
        text_ += printable(std::format("Note: {} {}", finding.account(), finding.hint)) + "\n";
      }
    }
    for (const auto& note : notes_of(result)) text_ += printable(note) + "\n";
    const bool failed = std::ranges::any_of(result.findings, &Finding::fails);
    const auto time = result.command == RunKind::lint ? "" : std::format(" in {:.1f} s", result.seconds);
    return text_ + painted(summary_of(result) + time, failed ? "1;31" : "1;32") + "\n";
  }

 private:
  [[nodiscard]] std::string painted(const std::string& text, std::string_view code) const {
    return style_.colour ? std::format("\x1b[{}m{}\x1b[0m", code, printable(text)) : printable(text);
  }

  static std::string_view colour_of(const Finding& finding) { return finding.fails() ? "1;31" : "1;33"; }

  void located(const Finding& finding) {
    const auto& [file, line, column] = *finding.location;
    text_ += std::format("{}:{}:{}: {} {} [{}]\n", printable(file), line, column,
                         painted(std::format("{}:", name_of(finding.severity)), colour_of(finding)),
                         printable(finding.account()), printable(finding.cause));
    text_ += labelled("fix", finding.hint);
  }

  void in_full(const Finding& finding) {
    const auto extent = extent_of(finding);
    text_ += painted(title_of(finding), colour_of(finding)) +
             (extent.empty() ? "" : "  (" + printable(extent) + ")") + "\n";
    if (finding.location) text_ += labelled("in", finding.location->text());
    if (finding.example)
      text_ += labelled("case", gist_of(finding.example->input, style_.verbose ? 1000 : 200));
    text_ += labelled("new", regressions_of(finding));
    text_ += labelled("result", finding.account()) + labelled("fix", finding.hint) +
             labelled("replay", finding.replay.text()) + "\n";
  }

  void in_full(const Fix& fix, std::ptrdiff_t number) {
    const auto& shown = fix.plainest();
    text_ += painted(std::format("{}. {}", number, fix.title), "1;31") + "\n" +
             labelled("in", places_of(fix, style_.verbose ? 100 : 6));
    if (shown.example) text_ += labelled("case", gist_of(shown.example->input, 200));
    text_ += labelled("new", regressions_of(shown)) + labelled("result", shown.account()) +
             labelled("fix", fix.advice) +
             labelled("clears", findings_of(fix, 3) + (shown.remedy ? "  fix:" + fix.id : "")) +
             labelled("replay", shown.replay.text()) + "\n";
  }

  void in_brief(const Fix& fix, std::ptrdiff_t number) {
    const auto& shown = fix.plainest();
    text_ += painted(std::format("{}. {}", number, fix.title), "1;31") + ": " +
             printable(shown.example ? gist_of(shown.example->input, 60) : abbreviate(shown.account(), 60)) +
             "\n";
  }

  TerminalStyle style_;
  std::string text_;
};

std::string indented_json(const Json& value) {
  std::string text;
  for (const auto& line : split(to_text(value, 2), '\n'))
    text += "  " + printable(abbreviate(line, 4000)) + "\n";
  return text;
}

}  // namespace

std::string terminal_report(const RunResult& result, const TerminalStyle& style) {
  // Editors read lint's lines as they do a compiler's.
  const auto fixes = result.command == RunKind::lint ? std::vector<Fix>() : fixes_of(result);
  for (auto in_full = style.verbose ? fixes.size() : std::min<std::size_t>(fixes.size(), most_lines);;
       --in_full) {
    auto text = TerminalWriter(style).write(result, fixes, in_full);
    if (style.verbose || in_full <= 1 || std::ranges::count(text, '\n') < most_lines) return text;
  }
}

std::string replay_report(const Case& test_case, const Verdict& verdict) {
  auto text =
      std::format("case {}\npayload\n{}reply\n{}expected {}, got {}\n", printable(test_case.recipe.id()),
                  test_case.raw() != nullptr ? "  " + printable(gist_of(test_case.input, 4000)) + "\n"
                                             : indented_json(input_json(test_case.input)),
                  indented_json(evidence_json(verdict.evidence)), name_of(test_case.expected),
                  outcome_text(verdict.outcome, verdict.against));
  if (!verdict.fault) return text + "The guard gets this case right.\n";
  return text + std::format("{}: {}\n", name_of(verdict.fault->kind), printable(verdict.fault->account())) +
         labelled("fix", verdict.fault->hint);
}

}  // namespace guardfuzz
