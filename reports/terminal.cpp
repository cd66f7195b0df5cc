#include "reports/terminal.hpp"

#include <algorithm>
#include <format>

#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t most_in_full = 6;
constexpr std::size_t most_in_brief = 24;

std::string labelled(std::string_view label, std::string_view text) {
  return text.empty() ? "" : std::format("  {:<8}{}\n", label, printable(text));
}

class TerminalWriter {
 public:
  explicit TerminalWriter(const TerminalStyle& style) : style_(style) {}

  std::string write(const RunResult& result) {
    std::size_t shown = 0;
    std::size_t left_out = 0;
    for (const auto& finding : result.findings) {
      if (finding.accepted() && !style_.verbose) continue;
      if (finding.location && !finding.example) {
        located(finding);
      } else if (style_.verbose || ++shown <= most_in_full) {
        in_full(finding);
      } else if (shown <= most_in_full + most_in_brief) {
        in_brief(finding);
      } else {
        ++left_out;
      }
    }
    if (shown > most_in_full) {
      text_ += std::format("{}--verbose shows each finding in full, with its fix and replay command.\n\n",
                           left_out > 0 ? std::format("... and {} more. ", left_out) : "");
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

  void in_brief(const Finding& finding) {
    text_ += std::format(
        "{} {:>4}  {}\n", painted(std::format("{:<38}", title_of(finding)), colour_of(finding)),
        finding.count,
        printable(finding.example ? gist_of(finding.example->input, 60) : abbreviate(finding.account(), 60)));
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
  return TerminalWriter(style).write(result);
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
