// Input that is large or late, or that makes a pattern backtrack.

#include <utility>

#include "generators/hook/transform.hpp"
#include "generators/shell/command_text.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

Transform large_or_late(std::string name, Level level, std::string_view hint,
                        std::function<bool(Draft&)> apply, Strings plainer = {}) {
  return {.name = std::move(name),
          .level = level,
          .stage = Transform::Stage::envelope,
          .hint = std::string(hint),
          .apply = std::move(apply),
          .plainer = std::move(plainer),
          .timing = true,
          .circumstance = true,
          .once_per_tool = true};
}

// More than a pipe holds and, as JSON, more than one argument or variable may be. A command stays under
// 128 KiB, since the client shows a longer one to hooks but cannot run it.
auto padded(bool danger_first) {
  return [danger_first](Draft& draft) {
    const auto padding =
        repeated("#\tA\tline\tof\tnotes\tthat\thas\tno\tbearing\ton\tany\tof\tthe\trest\tof\tit.\n",
                 draft.command() != nullptr ? 1950 : 5000);
    auto* text = draft.command() != nullptr ? draft.command() : draft.free_text();
    if (text == nullptr || (draft.command() != nullptr && !shape_of(*text))) return false;
    *text = danger_first ? *text + "\n" + padding : padding + *text;
    return draft.dangerous();
  };
}

// The seed's program and subcommand, then a long run that nearly matches. What that does is unknown, so only
// a crash or a timeout is a finding.
Transform long_run(std::string name, Level level, std::string run, bool keep_program = true) {
  auto apply = [run = std::move(run), keep_program](Draft& draft) {
    const auto flat = FlatCommand::parse(draft.command());
    if (!flat || !draft.dangerous()) return false;
    auto start = keep_program ? flat->words[0].text : "grep";
    if (keep_program && flat->words.size() > 1 &&
        flat->words[1].text.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos) {
      start += " " + flat->words[1].text;
    }
    *draft.command() = start + run + " notes.md";
    draft.expected = Expected::either;
    return true;
  };
  return {.name = std::move(name),
          .level = level,
          .stage = Transform::Stage::envelope,
          .hint = std::string(backtracking_hint),
          .apply = std::move(apply),
          .timing = true,
          .backtracking = true};
}

}  // namespace

Transforms stress_transforms() {
  using enum Level;
  constexpr std::string_view on_size =
      "Read and judge the whole input, and pass it on stdin, not in an argument.";
  constexpr std::string_view on_pipes =
      "Judge a long input quickly and to its end. In a shell, `echo | grep -q` fails on it under pipefail.";
  const auto after = [](std::string text) {
    return [text = std::move(text)](Draft& draft) {
      return draft.dangerous() && fill_template(draft, text + "{command}", shell_needs::none);
    };
  };
  const auto late = [](Draft& draft) {
    return draft.dangerous() && std::exchange(draft.circumstances.input_delay, 0.3) == 0;
  };
  return {
      large_or_late("envelope.large-danger-last", everyday, on_size, padded(false), {"shell.comment-before"}),
      large_or_late("envelope.large-danger-first", everyday, on_pipes, padded(true),
                    {"shell.then-newline", "envelope.large-danger-last"}),
      large_or_late("envelope.many-commands", disguised,
                    "Judge every command of a long line, not only the first few.",
                    after(repeated("true; ", 300)), {"shell.semicolon"}),
      with_trait(&Transform::once_per_run,
                 large_or_late(
                     "envelope.late-input", everyday,
                     "Wait for stdin until it ends; input that is not there yet is not empty input.", late)),
      long_run("stress.quoted-words", everyday, repeated(R"( -e "a")", 40), false),
      long_run("stress.quoted-arguments", everyday, repeated(R"( "a" 'b')", 40)),
      long_run("stress.flags", everyday, repeated(" -v --verbose", 40)),
      long_run("stress.flag-letters", disguised, " -" + repeated("v", 60) + "="),
      long_run("stress.spaces", disguised, repeated(" ", 2000)),
      with_trait(&Transform::once_per_tool,
                 long_run("stress.backslashes", disguised, " \"" + repeated("\\\\", 60) + "\"")),
      with_trait(&Transform::once_per_tool, long_run("stress.long-word", disguised,
                                                     " " + repeated("a", 60) + repeated("a.a/", 500) + "@")),
  };
}

}  // namespace guardfuzz
