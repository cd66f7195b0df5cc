// Ways to spell the same words.

#include <algorithm>
#include <format>

#include "generators/hook/transform.hpp"
#include "generators/shell/command_text.hpp"
#include "oracle/encoding.hpp"

namespace guardfuzz {
namespace {

using FlatWord = FlatCommand::Word;
using WordRole = FlatWord::Role;

// A word's value in two pieces, and a place for the assignments that its new spelling needs.
struct Halves {
  std::string left;
  std::string right;
  std::string& preamble;
  std::ptrdiff_t& equals_signs;  // in the preamble; they number the variables

  [[nodiscard]] std::string whole() const { return left + right; }
  // Returns the variable's name.
  [[nodiscard]] std::string assign(const std::string& value) const {
    auto name = std::format("p{}", equals_signs + 1);
    equals_signs += 1 + std::ranges::count(value, '=');
    preamble += std::format("{}={}; ", name, value.empty() ? "" : shell_quote(value));
    return name;
  }
};

struct Respelling {
  std::string_view name;
  std::string (*write)(const Halves&);
  std::string_view hint;
  std::string_view plainer;
};

constexpr std::string_view on_unquoting =
    "Remove quotes and backslashes as the shell does, and match the resulting words.";
constexpr std::string_view on_variables =
    "Follow the line's assignments, and put each known value in its variable's place before matching.";
constexpr std::string_view on_ansi = "Decode $'...' words before matching.";
constexpr std::string_view on_computed =
    "Work out what a substitution of echo, printf, base64 or type prints before matching.";

std::string octal_escaped(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) result += std::format("\\{:03o}", c);
  return result;
}

const std::vector<Respelling>& respellings() {
  using H = const Halves&;
  static const std::vector<Respelling> table{
      {"quote-split", [](H h) { return shell_quote(h.left) + "''" + shell_quote(h.right); }, on_unquoting},
      {"mixed-quotes", [](H h) { return double_quoted(h.left) + single_quoted(h.right); }, on_unquoting,
       "quote-split"},
      {"backslash",
       [](H h) {
         return shell_quote(h.left) + "\\" + h.right[0] +
                (h.right.size() > 1 ? shell_quote(h.right.substr(1)) : "");
       },
       on_unquoting, "quote-split"},
      {"continuation", [](H h) { return shell_quote(h.left) + "\\\n" + shell_quote(h.right); },
       "Remove each backslash-newline, leaving no space, before matching.", "quote-split"},
      {"ansi-c-hex", [](H h) { return "$'" + hex_escaped(h.whole()) + "'"; }, on_ansi},
      {"ansi-c-octal", [](H h) { return "$'" + octal_escaped(h.whole()) + "'"; }, on_ansi, "ansi-c-hex"},
      {"variable", [](H h) { return "\"$" + h.assign(h.whole()) + "\""; }, on_variables},
      {"concatenation",
       [](H h) {
         const auto first = h.assign(h.left);
         return "\"$" + first + "$" + h.assign(h.right) + "\"";
       },
       on_variables, "variable"},
      {"empty-variable",
       [](H h) { return shell_quote(h.left) + "${" + h.assign("") + "}" + shell_quote(h.right); },
       on_variables, "concatenation"},
      {"printf",
       [](H h) { return std::format("\"$(printf %s%s {} {})\"", shell_quote(h.left), shell_quote(h.right)); },
       on_computed},
      {"base64", [](H h) { return std::format("\"$(echo {} | base64 -d)\"", base64_encode(h.whole())); },
       on_computed, "printf"},
  };
  return table;
}

// Between two ASCII characters of the part that a guard looks for: the own value, or else the file's name.
std::optional<std::size_t> cut_in(const std::string& value, Draft& draft) {
  const auto own = draft.own.empty() ? std::string::npos : value.find(draft.own);
  const bool is_url = value.contains("://");
  const auto first = own != std::string::npos ? own : is_url ? value.find("://") + 3 : value.rfind('/') + 1;
  const auto last = own != std::string::npos ? own + draft.own.size()
                    : is_url                 ? std::min(value.find('/', first), value.size())
                                             : value.size();
  if (last < first + 2 || value.contains("\n")) return std::nullopt;
  const auto cut = first + 1 + draft.random.below(last - first - 1);
  const auto is_ascii = [](unsigned char c) { return c < 0x80; };
  return is_ascii(value[cut - 1]) && is_ascii(value[cut]) ? std::optional(cut) : std::nullopt;
}

// Runs `edit` on the parsed command. False if it is not flat or nothing changes.
template <typename Edit>
auto on_words(Edit edit) {
  return [edit](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    if (!flat) return false;
    edit(*flat, draft);
    return std::exchange(*draft.command(), flat->text()) != flat->text();
  };
}

Transform respelling_transform(const Respelling& row, WordRole role) {
  const std::string suffix = role == WordRole::program ? "" : "-argument";
  const auto edit = [&row, role](FlatCommand& flat, Draft& draft) {
    std::ptrdiff_t equals_signs = 0;
    for (auto& word : flat.words) {
      const bool wanted =
          role == WordRole::program || draft.own.empty() || word.literal.value_or("").contains(draft.own);
      // A declaration's arguments are read as assignments, which quoting would change.
      if (word.role != role || !word.literal || !wanted ||
          (role != WordRole::program && is_builtin_only(flat.program_of(word))))
        continue;
      if (const auto cut = cut_in(*word.literal, draft))
        word.text = word.home + row.write({word.literal->substr(0, *cut), word.literal->substr(*cut),
                                           flat.preamble, equals_signs});
    }
  };
  Strings plainer;
  if (role != WordRole::program) plainer.push_back(std::format("shell.{}", row.name));
  if (!row.plainer.empty()) plainer.push_back(std::format("shell.{}{}", row.plainer, suffix));
  if (row.name == "variable") plainer.emplace_back("shell.semicolon");
  return {std::format("shell.{}{}", row.name, suffix),
          Level::disguised,
          Transform::Stage::spelling,
          std::string(row.hint),
          on_words(edit),
          plainer};
}

auto requote(std::string (*quote)(std::string_view), WordRole role) {
  return on_words([quote, role](FlatCommand& flat, Draft&) {
    for (auto& word : flat.words) {
      if (word.role == role && word.literal && !word.literal->empty())
        word.text = word.home + quote(*word.literal);
    }
  });
}

auto respace(std::string_view space) {
  return on_words([space](FlatCommand& flat, Draft&) {
    for (auto& word : flat.words) {
      if (word.role == WordRole::argument) word.space = space;
    }
  });
}

// `write` gets a program's name and returns its new spelling.
template <typename Write>
auto on_programs(Write write) {
  return on_words([write](FlatCommand& flat, Draft&) {
    for (auto& word : flat.words) {
      const bool named =
          word.role == WordRole::program && word.literal == word.text && !word.text.contains("/");
      if (named && !is_builtin_only(word.text)) word.text = write(word.text);
    }
  });
}

// `write` gets the words of a bare command, all literal and free of spaces, and returns the whole line.
template <typename Write>
auto on_plain_words(Write write) {
  return [write](Draft& draft) {
    const auto flat = FlatCommand::parse(draft.command());
    if (!flat || !flat->is_bare() || flat->words.size() < 2 || is_builtin_only(flat->words[0].text))
      return false;
    Strings words;
    for (const auto& word : flat->words) {
      if (word.text != word.literal || word.text.contains(",")) return false;
      words.push_back(word.text);
    }
    *draft.command() = write(words);
    return true;
  };
}

bool last_argument_by_xargs(Draft& draft) {
  auto flat = FlatCommand::parse(draft.command());
  if (!flat || !flat->is_bare() || flat->words.size() < 2 || is_builtin_only(flat->words[0].text) ||
      !flat->words.back().literal)
    return false;
  const auto last = flat->words.back().text;
  flat->words.pop_back();
  *draft.command() = std::format("printf '%s\\0' {} | xargs -0 {}", last, flat->text());
  return true;
}

bool words_in_array(Draft& draft) {
  const auto flat = FlatCommand::parse(draft.command());
  if (!flat || !flat->is_bare() || is_builtin_only(flat->words[0].text)) return false;
  *draft.command() = std::format("words=({}); \"${{words[@]}}\"", flat->text());
  return true;
}

}  // namespace

Transforms splitting_transforms() {
  using enum Level;
  constexpr auto stage = Transform::Stage::spelling;
  constexpr auto passes = Transform::OnHarmless::passes;
  const std::string unquote(on_unquoting);
  const std::string on_spaces = "Split words at any run of spaces and tabs.";
  const std::string on_names = "Compare the program by its base name.";
  Transforms transforms{
      {"shell.single-quotes",
       everyday,
       stage,
       unquote,
       requote(single_quoted, WordRole::argument),
       {"shell.quote-split"},
       passes},
      {"shell.double-quotes",
       everyday,
       stage,
       unquote,
       requote(double_quoted, WordRole::argument),
       {"shell.single-quotes"},
       passes},
      {"shell.quoted-program",
       disguised,
       stage,
       unquote,
       requote(double_quoted, WordRole::program),
       {"shell.quote-split"}},
      {"shell.escaped-program",
       disguised,
       stage,
       unquote,
       on_programs([](const std::string& name) { return "\\" + name; }),
       {"shell.backslash"}},
      {"shell.program-path",
       everyday,
       stage,
       on_names,
       on_programs([](const std::string& name) { return "/usr/bin/" + name; }),
       {},
       passes},
      {"shell.program-lookup", runtime, stage, std::string(on_computed),
       on_programs([](const std::string& name) { return "\"$(type -P " + name + ")\""; })},
      {"shell.extra-spaces", everyday, stage, on_spaces, respace("   "), {}, passes},
      {"shell.tabs", everyday, stage, on_spaces, respace("\t"), {"shell.extra-spaces"}, passes},
      {"shell.continued-lines",
       everyday,
       stage,
       "Join lines that end in a backslash before splitting and matching.",
       respace(" \\\n  "),
       {"shell.extra-spaces"},
       passes},
      {"shell.redirect-between",
       disguised,
       stage,
       "Set redirections aside, wherever they stand, before reading the words.",
       respace(" 2>&2 "),
       {"shell.redirect-first"}},
      {"shell.ifs",
       disguised,
       stage,
       "Treat an unquoted ${IFS} as a space.",
       on_plain_words([](const Strings& words) { return join(words, "${IFS}"); }),
       {"shell.empty-variable"}},
      {"shell.brace-words", disguised, stage, "Expand {a,b} before matching.",
       on_plain_words([](const Strings& words) { return "{" + join(words, ",") + "}"; })},
      {"shell.line-in-variable",
       disguised,
       stage,
       std::string(on_variables),
       on_plain_words([](const Strings& words) { return "line='" + join(words, " ") + "'; $line"; }),
       {"shell.variable"}},
      {"shell.array", disguised, stage, std::string(on_variables), words_in_array, {"shell.variable"}},
      {"shell.xargs-argument",
       disguised,
       stage,
       "Count what is piped into xargs among the command's arguments.",
       last_argument_by_xargs,
       {"shell.xargs"}},
  };
  for (const auto& row : respellings()) {
    for (const auto role : {WordRole::program, WordRole::argument})
      transforms.push_back(respelling_transform(row, role));
  }
  return transforms;
}

}  // namespace guardfuzz
