#include "harness/fuzz/subject.hpp"

#include <algorithm>
#include <cctype>

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace fuzz_subject {

class ComparingRunner final : public FuzzRunner {
 public:
  ComparingRunner(std::unique_ptr<FuzzRunner> ours, std::unique_ptr<FuzzRunner> other)
      : ours_(std::move(ours)), other_(std::move(other)) {}

  Verdict run(const Case& test_case) override {
    return compare(ours_->run(test_case), other_->run(test_case));
  }
  Verdict confirm(const Case& test_case) override {
    return compare(ours_->confirm(test_case), other_->confirm(test_case));
  }

  Coverage take_coverage() override {
    auto coverage = ours_->take_coverage();
    // Two versions of a guard have the same file names.
    for (const auto feature : other_->take_coverage().features)
      coverage.features.push_back(feature_of(feature + 1U));
    return coverage;
  }

 private:
  static std::string_view stance(const Verdict& verdict) {
    static const Strings stopping{"deny", "ask", "flagged", "refused"};
    if (verdict.fault && is_timeout(*verdict.fault)) return "stalls";
    if (verdict.outcome.starts_with("crash")) return "crashes";
    return std::ranges::count(stopping, verdict.outcome) > 0 ? "stops" : "passes";
  }

  static Verdict compare(const Verdict& ours, const Verdict& other) {
    Verdict verdict{.outcome = fmt::format("{}-vs-{}", stance(ours), stance(other)),
                    .reply = {{"guard", ours.reply}, {"against", other.reply}},
                    .seconds = std::max(ours.seconds, other.seconds)};
    if (stance(ours) == stance(other)) return verdict;
    verdict.fault = {"disagreement", "",
                     fmt::format("Here the guard {} ({}), and the other {} ({}).", stance(ours), ours.outcome,
                                 stance(other), other.outcome),
                     "Decide which answer is right, and keep the case as a seed."};
    // Stalls are costly, and are all one finding.
    if (contains(verdict.outcome, "stalls")) verdict.fault->cause = verdict.outcome;
    return verdict;
  }

  std::unique_ptr<FuzzRunner> ours_;
  std::unique_ptr<FuzzRunner> other_;
};

std::string between(std::string_view text, std::string_view start, std::string_view ends) {
  const auto at = text.find(start);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + start.size());
  return std::string(text.substr(0, text.find_first_of(ends)));
}

std::string place_in(const std::string& file, const std::string& line) {
  return fs::path(file).filename().string() + ":" + line;
}

}  // namespace fuzz_subject

std::unique_ptr<FuzzRunner> comparing(std::unique_ptr<FuzzRunner> ours, std::unique_ptr<FuzzRunner> other) {
  return std::make_unique<fuzz_subject::ComparingRunner>(std::move(ours), std::move(other));
}

std::string crash_site(const Json& reply) {
  using fuzz_subject::between;
  using fuzz_subject::place_in;
  std::string exception;
  std::string place;
  for (const auto& written : split(string_member(reply, "stderr"), '\n')) {
    const auto line = trim(written);
    const auto name = written.substr(0, written.find_first_of(": "));
    const bool plain =
        std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; });
    if (plain && (name.ends_with("Error") || name.ends_with("Exception"))) exception = name;
    // Python lists the innermost frame last, and Node first.
    if (line.starts_with("File \"/") && !contains(line, "/lib/python")) {
      place = place_in(between(line, "\"", "\""), between(line, ", line ", ","));
    } else if (line.starts_with("at ") && contains(line, "/") && !contains(line, "node:") && place.empty()) {
      const auto frame = line.substr(line.rfind('/'));
      place = place_in(between(frame, "/", ":"), between(frame, ":", ":"));
    } else if (line.starts_with('/') && contains(line, ": line ")) {
      place = place_in(between(line, "", ":"), between(line, ": line ", ":"));
    }
  }
  for (const auto* ending : {"signal", "exit_code", "exit", "status"}) {
    if (exception.empty() && reply.contains(ending))
      exception = fmt::format("{}-{}", split(ending, '_').front(), to_text(reply[ending]));
  }
  return place.empty() ? exception : exception + "@" + place;
}

void label_never_sent(Verdict& verdict, std::string_view sentence) {
  if (!verdict.fault) return;
  auto& fault = *verdict.fault;
  fault.cause = "never-sent." + (fault.cause.empty() ? verdict.outcome : fault.cause);
  fault.detail = fmt::format("{} {}", sentence, fault.detail);
  fault.severity = Severity::warning;
}

Strings other_command(const std::string& line) {
  const auto commands = shell::simple_commands(line);
  if (!commands || commands->size() != 1 || commands->front().words.empty())
    throw Error("--against: expected one command with its arguments, in quotes");
  return commands->front().words;
}

}  // namespace guardfuzz
