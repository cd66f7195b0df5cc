#include "reference/hook/policies/value_search.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <vector>

#include "oracle/encoding.hpp"
#include "oracle/shell/escapes.hpp"

namespace guardfuzz::reference_hook {
namespace {

constexpr int escape_layers = 6;
// With more, any long text would hold a value's letters somewhere.
constexpr int most_pieces = 6;

bool is_alphanumeric(unsigned char c) { return std::isalnum(c) != 0; }
bool is_word_character(char c) { return is_alphanumeric(c) || c == '.' || c == '@' || c == '-' || c == '_'; }

std::string html_decoded(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 13> names = {{{"&commat;", '@'},
                                                                        {"&period;", '.'},
                                                                        {"&amp;", '&'},
                                                                        {"&lt;", '<'},
                                                                        {"&gt;", '>'},
                                                                        {"&quot;", '"'},
                                                                        {"&apos;", '\''},
                                                                        {"&hyphen;", '-'},
                                                                        {"&lowbar;", '_'},
                                                                        {"&plus;", '+'},
                                                                        {"&sol;", '/'},
                                                                        {"&colon;", ':'},
                                                                        {"&equals;", '='}}};
  std::string output;
  for (auto at = text.find('&'); at != std::string_view::npos; at = text.find('&')) {
    output += text.substr(0, at);
    text.remove_prefix(at);
    const auto* named =
        std::ranges::find_if(names, [&](auto entry) { return text.starts_with(entry.first); });
    const bool hex = text.starts_with("&#x") || text.starts_with("&#X");
    const auto digits = text.starts_with("&#") ? text.substr(hex ? 3 : 2) : text.substr(0, 0);
    std::uint32_t code = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, hex ? 16 : 10);
    if (error == std::errc()) {
      output += shell::utf8_of(code);
      text.remove_prefix(end - text.data());
      if (text.starts_with(';')) text.remove_prefix(1);
    } else {
      output += named == names.end() ? '&' : named->second;
      text.remove_prefix(named == names.end() ? 1 : named->first.size());
    }
  }
  return output.append(text);
}

// JSON writes a character beyond U+FFFF as two escapes, which decode to two three-byte halves.
std::string with_surrogates_paired(std::string text) {
  std::string output;
  const auto half = [&](std::size_t at, unsigned marker) {
    return at + 3 <= text.size() && text[at] == '\xed' && (text[at + 1] & 0xf0U) == marker;
  };
  const auto bits = [&](std::size_t at) { return (text[at + 1] & 0xfU) << 6U | (text[at + 2] & 0x3fU); };
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (half(at, 0xa0) && half(at + 3, 0xb0)) {
      output += shell::utf8_of(0x10000 + (bits(at) << 10U | bits(at + 3)));
      at += 5;
    } else {
      output += text[at];
    }
  }
  return output;
}

// The text, and then each result of taking off one more layer of percent, backslash and HTML escapes.
Strings unescaped_forms(std::string_view text) {
  Strings forms{std::string(text)};
  for (int layer = 0; layer < escape_layers; ++layer) {
    auto next = html_decoded(percent_decode(forms.back()));
    if (next.contains("\\")) {
      next = with_surrogates_paired(
          shell::decode_escapes(replace_all(next, "\\/", "/"), shell::EscapeStyle::format));
    }
    if (next == forms.back()) break;
    forms.push_back(std::move(next));
  }
  return forms;
}

// A form writes a space as a plus.
std::string folded(std::string_view text) { return replace_all(to_lower(text), "+", " "); }

// 'a' + 'b' and "a", "b" become one string.
std::string with_strings_joined(std::string_view text) {
  std::string output;
  for (auto at = text.find_first_of("'\"`"); at != std::string_view::npos; at = text.find_first_of("'\"`")) {
    const auto next = text.find_first_not_of(" \n+,.", at + 1);
    const bool joins = next != std::string_view::npos &&
                       std::string_view("'\"`").contains(text.substr(next, 1)) &&
                       text.substr(at + 1, next - at - 1) != ".";
    output += text.substr(0, at);
    text.remove_prefix(joins ? next + 1 : at + 1);
  }
  return output.append(text);
}

// The runs of at least `shortest` characters that `digit` maps to something; line breaks do not end one.
Strings digit_runs(std::string_view text, std::size_t shortest, char (*digit)(char)) {
  Strings runs(1);
  for (const char c : text) {
    if (const char mapped = digit(c); mapped != 0) {
      runs.back() += mapped;
    } else if (c != '\n' && c != '\r') {
      if (runs.back().size() >= shortest) runs.emplace_back();
      runs.back().clear();
    }
  }
  if (runs.back().size() < shortest) runs.pop_back();
  return runs;
}

char base64_digit(char c) {
  if (c == '-' || c == '_') return c == '-' ? '+' : '/';
  return is_alphanumeric(c) || c == '+' || c == '/' ? c : '\0';
}

char hex_digit(char c) { return std::isxdigit(static_cast<unsigned char>(c)) != 0 ? c : '\0'; }

}  // namespace

ValueSearch::ValueSearch(std::string_view value, const Strings& allowed)
    : value_(folded(unescaped_forms(value).back())) {
  for (const auto& text : allowed) {
    auto form = folded(unescaped_forms(text).back());
    if (form.contains(value_)) covering_.push_back(std::move(form));
  }
  std::ranges::sort(covering_, std::greater(), &std::string::size);
}

std::string ValueSearch::without_allowed(std::string_view text) const {
  auto rest = folded(text);
  for (const auto& allowed : covering_) rest = replace_all(rest, allowed, "\n");
  return rest;
}

bool ValueSearch::found_in(std::string_view text, int encodings_left) const {
  const auto forms = unescaped_forms(text);
  const auto joined = with_strings_joined(forms.back());
  const auto plain = without_allowed(joined);
  if (plain.contains(value_) || plain.contains(std::string(value_.rbegin(), value_.rend()))) return true;
  // Unescaping can swallow the start of a value, as in "100%dana". The earlier forms still have it, but
  // there an allowed value may be unrecognisable.
  const bool has_allowed = plain.size() != joined.size();
  if (!has_allowed && std::ranges::any_of(forms, [&](auto& form) { return folded(form).contains(value_); })) {
    return true;
  }
  return found_in_pieces(has_allowed ? plain : folded(forms.back())) ||
         (encodings_left > 0 && found_encoded(joined, encodings_left - 1));
}

// Whether some whole words of the text spell the value, in order.
bool ValueSearch::found_in_pieces(std::string_view text) const {
  std::vector<int> pieces(value_.size() + 1, most_pieces + 1);  // the fewest that spell each prefix
  pieces[0] = 0;
  const std::string_view value = value_;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && is_word_character(text[at - 1])) continue;
    for (std::size_t done = value_.rfind(text[at]); done != std::string::npos;
         done = done == 0 ? std::string::npos : value_.rfind(text[at], done - 1)) {
      if (pieces[done] >= most_pieces) continue;
      const auto common = std::ranges::mismatch(text.substr(at), value.substr(done)).in1 - text.begin() - at;
      for (std::size_t length = 1; length <= common; ++length) {
        if (at + length < text.size() && is_word_character(text[at + length])) continue;
        pieces[done + length] = std::min(pieces[done + length], pieces[done] + 1);
      }
    }
  }
  return pieces.back() <= most_pieces;
}

bool ValueSearch::found_encoded(std::string_view text, int encodings_left) const {
  const auto found_at_any_alignment = [&](const Strings& runs, std::size_t group, auto decode) {
    std::string decoded;
    for (const auto& run : runs) {
      for (std::size_t skip = 0; skip < std::min(group, run.size()); ++skip)
        decoded += decode(run.substr(skip)) + '\0';
    }
    return !runs.empty() && found_in(decoded, encodings_left);
  };
  return found_at_any_alignment(digit_runs(text, value_.size() * 4 / 3, base64_digit), 4, base64_decode) ||
         found_at_any_alignment(digit_runs(text, value_.size() * 2, hex_digit), 2, hex_decode);
}

}  // namespace guardfuzz::reference_hook
