#pragma once

#include <charconv>
#include <cstdint>
#include <format>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace guardfuzz {

using Strings = std::vector<std::string>;

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);
inline bool is_one_of(char c, std::string_view set) { return set.contains(c); }
// Whether the word is in a list that is separated by spaces.
bool is_listed(std::string_view list, std::string_view word);
// Letters, digits and underscores, and no digit first.
bool is_variable_name(std::string_view text);

std::string to_lower(std::string_view text);  // ASCII only, like to_upper and trim
std::string to_upper(std::string_view text);
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
Strings split(std::string_view text, char separator);  // keeps empty pieces
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// What `change` makes of each item.
auto mapped(auto&& items, const auto& change) {
  return std::forward<decltype(items)>(items) | std::views::transform(change) |
         std::ranges::to<std::vector>();
}

// std::format with a pattern that is data.
std::string format_pattern(std::string_view pattern, const auto&... arguments) {
  return std::vformat(pattern, std::make_format_args(arguments...));
}

// Each item under the pattern, with the separator between them.
std::string format_each(const auto& items, std::string_view pattern, std::string_view separator = "") {
  return join(mapped(items, [&](const auto& item) { return format_pattern(pattern, item); }), separator);
}

// Empty unless all of the text is one number that fits. `base` is for whole numbers.
template <typename Number, typename... Base>
std::optional<Number> parse_number(std::string_view text, Base... base) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// Each byte sequence that is not UTF-8 becomes U+FFFD.
std::string valid_utf8(std::string_view bytes);

// At most about `limit` bytes: both ends, whole characters, and the count of what is left out.
std::string abbreviate(std::string_view text, std::size_t limit);

// One line that is safe on a terminal: control and direction characters are written as escapes.
std::string printable(std::string_view text);

// One shell word that stands for exactly this text; plain words stay as they are.
std::string shell_quote(std::string_view text);
std::string shell_join(const Strings& words);

// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

// The same on every platform, unlike std::hash.
std::uint64_t stable_hash(std::string_view text);

}  // namespace guardfuzz
