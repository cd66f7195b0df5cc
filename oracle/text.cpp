#include "oracle/text.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

namespace guardfuzz {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

template <typename Visit>
void for_each_character(std::string_view bytes, Visit visit) {
  namespace utf = boost::locale::utf;
  for (const auto* at = bytes.begin(); at != bytes.end();) {
    const auto* const start = at;
    const auto code = utf::utf_traits<char>::decode(at, bytes.end());
    if (code == utf::illegal || code == utf::incomplete) {
      at = start + 1;
      visit(replacement_character, "\uFFFD");
    } else {
      visit(code, std::string_view(start, at));
    }
  }
}

bool changes_display(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

std::size_t character_start(std::string_view text, std::size_t at) {
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) --at;
  return at;
}

std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c < from + 26) c = static_cast<char>(c - from + to);
  }
  return result;
}

}  // namespace

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.contains(part); });
}

bool is_listed(std::string_view list, std::string_view word) {
  return !word.empty() && !word.contains(" ") &&
         std::format(" {} ", list).contains(std::format(" {} ", word));
}

bool is_variable_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::string to_lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }

std::string to_upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n\v\f";
  const auto first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\uFEFF";
  return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

Strings split(std::string_view text, char separator) {
  Strings pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string valid_utf8(std::string_view bytes) {
  std::string result;
  result.reserve(bytes.size());
  for_each_character(bytes, [&](char32_t, std::string_view character) { result += character; });
  return result;
}

std::string abbreviate(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  const auto head = character_start(text, limit * 2 / 5);
  const auto tail = character_start(text, text.size() - limit * 2 / 5);
  return std::format("{} [{} bytes] {}", text.substr(0, head), tail - head, text.substr(tail));
}

std::string printable(std::string_view text) {
  std::string result;
  for_each_character(text, [&](char32_t code, std::string_view character) {
    if (code == '\n') {
      result += "\\n";
    } else if (code == '\r') {
      result += "\\r";
    } else if (code == '\t') {
      result += "\\t";
    } else if (changes_display(code)) {
      result += std::format("\\u{:04x}", static_cast<std::uint32_t>(code));
    } else {
      result += character;
    }
  });
  // In a GitHub Actions log, this starts a command anywhere in a line.
  return replace_all(result, "##[", "##\\u005b");
}

std::string shell_quote(std::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("@%+=:,./_-").contains(static_cast<char>(c));
  });
  return plain ? std::string(text) : "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string shell_join(const Strings& words) { return join(mapped(words, shell_quote), " "); }

std::string counted(std::size_t count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;  // FNV-1a, then a finaliser so that the low bits mix
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001b3U;
  hash = (hash ^ (hash >> 32U)) * 0xd6e8feb86659fd93U;
  return hash ^ (hash >> 32U);
}

}  // namespace guardfuzz
