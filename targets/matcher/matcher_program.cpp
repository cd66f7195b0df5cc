#include "targets/matcher/matcher_program.hpp"

#include <algorithm>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/crash.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view answer_format =
    R"(Write one line for each question, true or false or {"allowed": ...}, and all else to stderr.)";
// Short answers to so many fit in the part of a stream that observe() keeps.
constexpr std::size_t most_questions_a_run = 20000;

std::optional<bool> read_matcher_answer(std::string_view line) {
  if (line == "true" || line == "false") return line == "true";
  const auto reply = parse_client_json(line);
  const auto* const allowed = reply ? find_member(*reply, "allowed") : nullptr;
  return allowed != nullptr && allowed->is_boolean() ? std::optional(allowed->get<bool>()) : std::nullopt;
}

}  // namespace

MatcherProgram::MatcherProgram(const GuardCommand& command, Seconds timeout)
    : command_(command), timeout_(timeout), sandbox_(command.sandbox) {}

MatcherProgram::Answers MatcherProgram::run_once(std::span<const std::string> questions) {
  using enum Observation::Ending;
  std::string input;
  for (const auto& question : questions) input.append(question).push_back('\n');
  const auto seen = sandbox_.run(command_.launch_in(sandbox_), {.input = input, .timeout = timeout_});
  if (seen.ending == not_started)
    throw Error("{}", start_failure(command_.argv.front(), errno_text(seen.code)));
  // With the middle gone there is no telling which answer belongs to which question.
  if (seen.out_is_cut)
    return {{},
            Fault{FaultKind::bad_reply, "", "The matcher wrote more than a megabyte.",
                  std::string(answer_format)}};

  Answers answers;
  for (const auto& raw : split(without_bom(seen.out), '\n')) {
    const auto line = trim(raw);
    if (line.empty()) continue;
    const auto answer = read_matcher_answer(line);
    if (answer && answers.allowed.size() < questions.size()) {
      answers.allowed.push_back(*answer);
      continue;
    }
    // With a line too many there is no telling which answer belongs to which question.
    if (answers.allowed.size() == questions.size()) answers.allowed.clear();
    answers.breakdown = {FaultKind::bad_reply, "",
                         std::format("The matcher wrote {}.", to_text(abbreviate(line, 200))),
                         std::string(answer_format)};
    return answers;
  }
  if (seen.ending == timed_out) {
    if (answers.allowed.size() == questions.size())
      throw Error("the matcher must exit when its input ends\n{}", abbreviate(trim(seen.err), 400));
    answers.breakdown = {FaultKind::timeout, "",
                         std::format("The matcher gave no answer in {} s.", timeout_.count()),
                         "Answer every question."};
  } else if (answers.allowed.size() < questions.size()) {
    answers.breakdown = {
        FaultKind::crash, "",
        std::format("The matcher ended with {} {} and no answer. {}",
                    seen.ending == exited ? "status" : "signal", seen.code, abbreviate(trim(seen.err), 400)),
        "Answer every question; refuse what cannot be read."};
    answers.misses_code = shows_missing_code(seen.err);
  }
  return answers;
}

// A dying program may lose answers in its buffer, so after a failure the runs start small and double.
MatcherProgram::Answers MatcherProgram::ask(std::span<const std::string> questions) {
  Answers all;
  for (std::size_t limit = most_questions_a_run; !questions.empty();) {
    const auto batch = questions.first(std::min(limit, questions.size()));
    auto part = run_once(batch);
    all.allowed.append_range(part.allowed);
    questions = questions.subspan(part.allowed.size());
    if (part.breakdown && batch.size() == 1)
      return {std::move(all.allowed), std::move(part.breakdown), part.misses_code};
    limit = part.breakdown ? 1 : std::min(2 * limit, most_questions_a_run);
  }
  return all;
}

}  // namespace guardfuzz
