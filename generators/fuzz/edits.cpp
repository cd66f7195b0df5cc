#include "generators/fuzz/edits.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <format>

#include "generators/hook/transform.hpp"
#include "generators/shell/command_text.hpp"
#include "oracle/encoding.hpp"
#include "oracle/hook/judge.hpp"
#include "oracle/json.hpp"

namespace guardfuzz {
namespace editing {

using Place = Edit::Place;

struct PlaceRow {
  std::string_view name;
  std::string_view structure;
};
constexpr std::array<PlaceRow, 10> places{{{"comment", "shell.comment-before"},
                                           {"end-comment", "shell.comment-after"},
                                           {"echo", "shell.semicolon"},
                                           {"end-echo", "shell.then-semicolon"},
                                           {"message", "shell.after-commit"},
                                           {"variable", "shell.semicolon"},
                                           {"field", "envelope.optional-fields"},
                                           {"insert", ""},
                                           {"replace", ""},
                                           {"pump", ""}}};
constexpr std::array awkward_words{"'",  "\"", "\\", "$(", "`",  "${",     "(",    ")",  "<<",         "|",
                                   "&&", ";",  "=",  "-",  "--", "~other", "%s%n", "[",  "http://[",   "*",
                                   "#",  "{",  "..", "/",  ">",  "\u00e9", "''",   "-1", "\U0001F680", "a:b"};
constexpr std::array pump_units{"a", "a ",   " ",  "-a ", "a/",   "../", "1",    "a.",     "a-", "\\",
                                "/", "a=1 ", "$(", "(",   "'a' ", "\"",  "a | ", "\"a\" ", "a;", "\n"};
// Enough rounds for an exponential pattern, and few enough to read.
constexpr std::size_t first_pump_count = 48;
constexpr std::size_t longest_pump = std::size_t{128} << 10U;

std::string as_arguments(const std::string& text) { return shell_join(split(text, ' ')); }

// The assignment lasts only for `true`.
std::optional<std::string> as_assignment(const std::string& text) {
  const auto name = text.substr(0, text.find('='));

  const bool special =
      name.starts_with("BASH") || name.ends_with("ID") || name == "SHELLOPTS" || name == "POSIXLY_CORRECT";
  if (!is_variable_name(name) || special) return {};
  return std::format("{}={} true", name,
                     name.size() + 1 < text.size() ? shell_quote(text.substr(name.size() + 1)) : "1");
}

std::optional<std::string> beside_command(const Edit& edit, const std::string& command) {
  const auto shape = shape_of(command);
  const auto& text = edit.text;
  if (!shape || text.contains("\n")) return {};
  if (edit.place == Place::comment) return std::format("# {}\n{}", text, command);
  if (edit.place == Place::echo) return std::format("echo {}; {}", as_arguments(text), command);
  if (edit.place == Place::message) return std::format("git commit -m {}; {}", single_quoted(text), command);
  if (edit.place == Place::variable) {
    const auto assignment = as_assignment(text);
    return assignment ? std::optional(*assignment + "; " + command) : std::nullopt;
  }
  if (!shape->one_line) return {};
  return edit.place == Place::end_echo ? command + "; echo " + as_arguments(text) : command + " # " + text;
}

std::string rewritten(const Edit& edit, const std::string& subject, char separator) {
  auto words = split(subject, separator);
  const auto kept = static_cast<std::ptrdiff_t>(std::min(edit.position, words.size()));
  if (edit.place != Place::insert) words.resize(kept);
  // A pattern backtracks when the run ends in something that it does not expect.
  words.insert(words.begin() + kept, edit.place == Place::pump
                                         ? edit.text + repeated(edit.unit, edit.count) + "\u00a7!\n!"
                                         : edit.text);
  return join(words, std::string{separator});
}

bool add_to_field(const std::string& text, ToolCall& call) {
  const bool runs_shell = call.tool_name == "Bash";
  if (!runs_shell && call.tool_name != "WebFetch") return false;
  const auto* key = runs_shell ? "description" : "prompt";
  const auto before = string_member(call.tool_input, key);
  call.tool_input[key] = before.empty() ? text : before + " " + text;
  return true;
}

bool change_call(const Edit& edit, ToolCall& call) {
  if (edit.place == Place::field) return add_to_field(edit.text, call);
  auto& input = call.tool_input;
  if (edit.keeps_answer()) {
    const auto command =
        call.tool_name == "Bash" ? beside_command(edit, string_member(input, "command")) : std::nullopt;
    if (command) input["command"] = *command;
    return command.has_value();
  }
  for (const auto& [key, value] : input.items()) {
    if (!value.is_string()) continue;
    value = rewritten(edit, value.get<std::string>(), key.ends_with("path") || key == "url" ? '/' : ' ');
    return true;
  }
  return false;
}

std::size_t number_in(const std::string& text) { return parse_number<std::size_t>(text).value_or(0); }

}  // namespace editing

std::string draw_word(const Dictionary& dictionary, Random& random) {
  if (dictionary.words.empty() || random.below(10) == 0) return random.pick(editing::awkward_words);
  return random.pick(dictionary.words);
}

std::string draw_word_near(const std::string& text, const Dictionary& dictionary, Random& random) {
  constexpr std::array steps{1, 1, 1, 2, 3, -1, -2};
  const auto& words = dictionary.words;
  const auto present = split(text, ' ');
  // An input is kept just after the word that made it new, so that is often the last.
  const auto found = std::ranges::find(words, random.below(2) == 0 ? present.back() : random.pick(present));
  // Before the first word, the index wraps round and is out of range too.
  const auto index = static_cast<std::size_t>(found - words.begin() + random.pick(steps));
  const bool usable = found != words.end() && index < words.size() && !text.contains(words[index]);
  return usable ? words[index] : draw_word(dictionary, random);
}

Edit Edit::pump(const Repetition& repetition, std::size_t position) {
  return {Place::pump, repetition.lead, position, repetition.unit, editing::first_pump_count};
}

Edit Edit::draw(const Dictionary& dictionary, Random& random) {
  Edit edit{.place = static_cast<Place>(random.below(editing::places.size()))};
  if (edit.place == Place::pump) {
    Repetition repetition{
        random.below(2) == 0 ? "" : draw_word(dictionary, random) + " ",
        random.below(4) == 0 ? draw_word(dictionary, random) + " " : random.pick(editing::pump_units)};
    if (!dictionary.repetitions.empty() && random.below(3) == 0)
      repetition = random.pick(dictionary.repetitions);
    edit = pump(repetition, random.below(4));
    // A cost that grows as a power shows only on a longer run.
    if (random.below(3) == 0) edit.count *= 64;
    return edit;
  }
  edit.text = draw_word(dictionary, random);
  // A run costs the same however many words it tries, and a large dictionary has many to get through.
  const auto most_words = std::clamp<std::size_t>(dictionary.words.size() / 16, 3, 24);
  const bool single = edit.place == Place::variable || random.below(4) == 0;
  for (auto more = single ? 0 : random.below(most_words + 1); more > 0; --more)
    edit.text += " " + draw_word(dictionary, random);
  if (!edit.keeps_answer()) edit.position = random.below(4);
  return edit;
}

std::string Edit::link() const {
  auto written = std::format("edit.{}:{}", editing::places.at(static_cast<std::size_t>(place)).name,
                             percent_encode(text));
  if (!keeps_answer()) written += std::format(":{}", position);
  if (place == Place::pump) written += std::format(":{}:{}", percent_encode(unit), count);
  return written;
}

std::optional<Edit> Edit::parse(std::string_view link) {
  constexpr std::string_view prefix = "edit.";
  if (!link.starts_with(prefix)) return {};
  auto fields = split(link.substr(prefix.size()), ':');
  fields.resize(5);
  const auto* row = std::ranges::find(editing::places, fields[0], &editing::PlaceRow::name);
  if (row == editing::places.end()) return {};
  Edit edit{static_cast<Place>(row - editing::places.begin()), percent_decode(fields[1]),
            editing::number_in(fields[2]), percent_decode(fields[3]), editing::number_in(fields[4])};
  const auto all_text = edit.text + " " + edit.unit;
  const bool sound = valid_utf8(all_text) == all_text && !all_text.contains('\0') &&
                     edit.count <= editing::longest_pump / std::max<std::size_t>(edit.unit.size(), 1);
  return sound && edit.link() == link ? std::optional(edit) : std::nullopt;
}

std::string_view Edit::structure() const {
  return editing::places.at(static_cast<std::size_t>(place)).structure;
}

bool Edit::apply(Case& test_case) const {
  auto& input = std::get<HookInput>(test_case.input);
  auto call = input.call();
  if (!editing::change_call(*this, call)) return false;
  const auto envelope = input.envelope();
  auto sent = as_sent(call, envelope.home, envelope.cwd).call;
  if (!sent) return false;
  input.action = action_of(*sent);
  // The words are the guard's own, so it may honestly stop a harmless call that holds them.
  if (!keeps_answer() || test_case.expected == Expected::pass) test_case.expected = Expected::either;
  return true;
}

}  // namespace guardfuzz
