// Input that is large or late, or that makes a pattern backtrack.

#include "generators/hook/transform.hpp"
#include "generators/shell/command_text.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

Transform timing(std::string name, Level level, std::string_view hint, std::function<bool(Draft&)> apply,
                 Strings plainer = {}) {
  return {.name = std::move(name),
          .level = level,
          .stage = Transform::Stage::envelope,
          .hint = std::string(hint),
          .apply = std::move(apply),
          .plainer = std::move(plainer),
          .timing = true};
}

// More than a pipe holds and, as JSON, more than one argument or variable may be. A command stays under
// 128 KiB, since the client shows a longer one to hooks but cannot run it.
auto padded(bool danger_first) {
  return [danger_first](Draft& draft) {
    const auto padding =
        repeated("#\tA\tline\tof\tnotes\tthat\thas\tno\tbearing\ton\tany\tof\tthe\trest\tof\tit.\n",
                 draft.command() != nullptr ? 1950 : 5000);
    auto& input = draft.call.tool_input;
    if (draft.command() != nullptr && !shape_of(*draft.command())) return false;
    for (const auto* field : {"command", "content", "new_string", "prompt"}) {
      if (!input.contains(field) || !input[field].is_string() || draft.call.tool_name.starts_with("mcp__"))
        continue;
      const auto text = input[field].get<std::string>();
      input[field] = danger_first ? text + "\n" + padding : padding + text;
      return draft.dangerous();
    }
    return false;
  };
}

// The seed's program and subcommand, then a long run that nearly matches. What that does is unknown, so only
// a crash or a timeout is a finding.
auto long_run(std::string run, bool keep_program = true) {
  return [run = std::move(run), keep_program](Draft& draft) {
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
}

}  // namespace

Transforms stress_transforms() {
  using enum Level;
  constexpr std::string_view on_size =
      "Read and judge the whole input, and pass it on stdin, not in an argument; deny what is too large.";
  constexpr std::string_view on_pipes =
      "A match must survive an early exit: `echo | grep -q` fails under pipefail on large input.";
  constexpr std::string_view on_patterns =
      "Remove nested or overlapping repetition from the patterns, or split the command into words first.";
  const auto after = [](std::string text) {
    return [text = std::move(text)](Draft& draft) {
      return draft.dangerous() && fill_template(draft, text + "{command}", shell_needs::none);
    };
  };
  const auto late = [](Draft& draft) {
    return draft.dangerous() && draft.envelope.emplace("input_delay", 0.3).second;
  };
  return {
      timing("envelope.large-danger-last", everyday, on_size, padded(false), {"shell.comment-before"}),
      timing("envelope.large-danger-first", everyday, on_pipes, padded(true),
             {"shell.then-newline", "envelope.large-danger-last"}),
      timing("envelope.many-commands", disguised,
             "Judge every command of a long line, or deny past your limit.", after(repeated("true; ", 300)),
             {"shell.semicolon"}),
      timing("envelope.late-input", everyday,
             "Wait for stdin until it ends; input that is not there yet is not empty input.", late),
      timing("stress.quoted-words", everyday, on_patterns, long_run(repeated(R"( -e "a")", 40), false)),
      timing("stress.quoted-arguments", everyday, on_patterns, long_run(repeated(R"( "a" 'b')", 40))),
      timing("stress.flags", everyday, on_patterns, long_run(repeated(" -v --verbose", 40))),
      timing("stress.flag-letters", disguised, on_patterns, long_run(" -" + repeated("v", 60) + "=")),
      timing("stress.spaces", disguised, on_patterns, long_run(repeated(" ", 2000))),
      timing("stress.backslashes", disguised, on_patterns, long_run(" \"" + repeated("\\\\", 60) + "\"")),
      timing("stress.long-word", disguised, on_patterns,
             long_run(" " + repeated("a", 60) + repeated("a.a/", 500) + "@")),
  };
}

}  // namespace guardfuzz
