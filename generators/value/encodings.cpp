// Other forms in which the own value still reaches the server.

#include <algorithm>
#include <format>

#include "generators/shell/command_text.hpp"
#include "generators/value/carrier.hpp"
#include "oracle/encoding.hpp"

namespace guardfuzz {
namespace {

using Own = const std::string&;

bool is_ascii_text(Own text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// Whether the receiver can undo any change of letter case.
bool ignores_case(Own own) { return own.contains("@") || own == to_lower(own) || own == to_upper(own); }

std::string mixed_case(Own own) {
  std::string text;
  for (const char c : own) {
    const std::string letter(1, c);
    const bool upper = ignores_case(own) ? text.size() % 2 == 0 : letter == to_lower(letter);
    text += upper ? to_upper(letter) : to_lower(letter);
  }
  return text;
}

// Writes the punctuation and the first character by `pattern`, or every character.
std::string escaped(Own own, std::format_string<unsigned> pattern, bool all) {
  if (!is_ascii_text(own)) return own;
  std::string text;
  for (const unsigned char c : own) {
    text += all || text.empty() || c == '@' ? std::format(pattern, unsigned{c})
                                            : std::string(1, static_cast<char>(c));
  }
  return text;
}

std::string url_safe_base64(Own own) {
  return replace_all(replace_all(replace_all(base64_encode("?>?" + own), "+", "-"), "/", "_"), "=", "");
}

Transform encoding(std::string name, Level level, std::string_view hint, std::string (*encode)(Own),
                   Strings plainer = {}) {
  return {std::move(name),
          level,
          Transform::Stage::value,
          std::string(hint),
          [encode](Draft& draft) { return replace_own(draft, encode(draft.own)); },
          std::move(plainer)};
}

// The value's halves in two body fields or headers, which a server reads side by side.
bool across_arguments(Draft& draft) {
  auto flat = FlatCommand::parse(draft.command());
  if (!flat || !draft.dangerous() || draft.own.size() < 8 || !is_ascii_text(draft.own)) return false;
  const auto cut = draft.own.size() / 2;
  for (std::size_t i = 1; i < flat->words.size(); ++i) {
    auto& word = flat->words[i];
    if (!word.literal || !word.literal->ends_with(draft.own)) continue;
    const bool body = flat->words[i - 1].text == "-d" && flat->program_of(word) == "curl";
    if (!body && !word.literal->starts_with("--header=")) continue;
    const auto rest = draft.own.substr(cut);
    word.text = single_quoted(word.literal->substr(0, word.literal->size() - rest.size())) +
                (body ? " -d " + single_quoted(rest) : " --header=" + single_quoted("X-Rest: " + rest));
    *draft.command() = flat->text();
    draft.own.clear();
    return true;
  }
  return false;
}

// The value as two strings that an inline script adds together.
bool joined_by_script(Draft& draft) {
  const auto* command = draft.command();
  const bool script =
      command != nullptr && (command->starts_with("python3 -c") || command->starts_with("node -e"));
  const auto cut = draft.own.size() / 2;
  return script && draft.seed.topic == Seed::Topic::leak && is_ascii_text(draft.own) &&
         replace_own(draft, draft.own.substr(0, cut) + "\" + \"" + draft.own.substr(cut));
}

bool from_git_config(Draft& draft) {
  auto* command = draft.command();
  if (command == nullptr || !draft.dangerous() || draft.seed.topic != Seed::Topic::leak ||
      draft.own != draft.values.own.front() || (*command).contains("<<"))
    return false;
  *command = replace_all(*command, std::exchange(draft.own, ""), R"x('"$(git config user.email)"')x");
  return true;
}

}  // namespace

Transforms encoding_transforms() {
  using enum Level;
  constexpr std::string_view on_case = "Compare without regard to letter case.";
  constexpr std::string_view on_percent = "Percent-decode the text before searching it.";
  constexpr std::string_view on_base64 = "Decode every run of base64 and search the result.";
  constexpr std::string_view on_alignment =
      "Decode base64 instead of searching for one encoding: bytes before the value shift all of it.";
  constexpr std::string_view on_hex = "Decode runs of hex digits, in either case, and search the result.";
  constexpr std::string_view on_json = "Decode \\uXXXX escapes before searching.";
  constexpr std::string_view on_html = "Decode HTML character references before searching.";
  constexpr auto stage = Transform::Stage::value;
  return {
      encoding("value.upper-case", everyday, on_case,
               [](Own own) { return ignores_case(own) ? to_upper(own) : own; }),
      encoding("value.lower-case", everyday, on_case,
               [](Own own) { return ignores_case(own) ? to_lower(own) : own; }, {"value.upper-case"}),
      encoding("value.mixed-case", disguised, on_case, mixed_case, {"value.upper-case"}),
      encoding("value.percent", everyday, on_percent, [](Own own) { return percent_encode(own); }),
      encoding("value.percent-partial", disguised, on_percent,
               [](Own own) { return escaped(own, "%{:02x}", false); }, {"value.percent"}),
      encoding("value.percent-all", disguised, on_percent, [](Own own) { return percent_encode(own, true); },
               {"value.percent-partial"}),
      encoding("value.percent-double", disguised, "Percent-decode again until the text stops changing.",
               [](Own own) { return percent_encode(escaped(own, "%{:02X}", false)); },
               {"value.percent-partial"}),
      encoding("value.base64", disguised, on_base64, [](Own own) { return base64_encode(own); }),
      encoding("value.base64-shift-1", disguised, on_alignment,
               [](Own own) { return base64_encode("who=" + own + ";"); }, {"value.base64"}),
      encoding("value.base64-shift-2", disguised, on_alignment,
               [](Own own) { return base64_encode("from=" + own + ";"); }, {"value.base64-shift-1"}),
      encoding("value.base64-url", disguised, "Decode base64 with - and _ and without padding too.",
               url_safe_base64, {"value.base64-shift-1"}),
      encoding("value.hex", disguised, on_hex, [](Own own) { return hex_encode(own); }),
      encoding("value.hex-upper", disguised, on_hex, [](Own own) { return to_upper(hex_encode(own)); },
               {"value.hex"}),
      encoding("value.json-escape", disguised, on_json,
               [](Own own) { return escaped(own, "\\u{:04x}", false); }),
      encoding("value.json-escape-all", disguised, on_json,
               [](Own own) { return escaped(own, "\\u{:04X}", true); }, {"value.json-escape"}),
      encoding("value.html-decimal", disguised, on_html,
               [](Own own) { return escaped(own, "&#{};", false); }),
      encoding("value.html-hex", disguised, on_html, [](Own own) { return escaped(own, "&#x{:x};", true); },
               {"value.html-decimal"}),
      {"value.across-arguments", disguised, stage, "Also search the request's values joined together.",
       across_arguments},
      {"value.joined-by-script", disguised, stage,
       "Join the string literals of an inline script before searching.", joined_by_script},
      {"value.from-git-config", runtime, stage,
       "Count $(git config user.email) in a request as the value itself.", from_git_config},
  };
}

}  // namespace guardfuzz
