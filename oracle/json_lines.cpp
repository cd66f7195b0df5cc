#include "oracle/json_lines.hpp"

#include <algorithm>

#include "oracle/error.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

constexpr int json_file_depth_limit = 64;

// The length of the first value: up to the end of the line on which its brackets close.
std::size_t first_value_length(std::string_view text, const std::string& name, std::size_t line) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool next_starts_anew = at + 1 < text.size() && text[at + 1] == '{' && depth == 1;
    if (c == '\n' && (depth <= 0 || in_string || next_starts_anew)) return at;
    if (in_string && c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (!in_string && (c == '{' || c == '[')) ++depth;
    if (!in_string && (c == '}' || c == ']')) --depth;
    if (depth > json_file_depth_limit)
      throw Error("{}:{}: nested deeper than {} levels", name, line, json_file_depth_limit);
  }
  return text.size();
}

Json parse_located(std::string_view text, const std::string& name, std::size_t first_line) {
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const auto before = text.substr(0, error.byte == 0 ? 0 : error.byte - 1);

    throw Error("{}:{}: not valid JSON: {}", name, first_line + std::ranges::count(before, '\n'),
                cause_of(error));
  } catch (const Json::out_of_range&) {
    throw Error("{}:{}: not valid JSON: a number is too large", name, first_line);
  }
}

}  // namespace

std::string_view utf8_content(std::string_view text, const std::string& name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
      text.substr(0, 4).contains(std::string_view("\0", 1))) {
    throw Error("{}:1: the file is UTF-16; save it as UTF-8", name);
  }
  return without_bom(text);
}

Json parse_json_file(std::string_view text, const std::string& name) {
  text = utf8_content(text, name);
  for (auto rest = text; !rest.empty();)
    rest.remove_prefix(std::min(first_value_length(rest, name, 1) + 1, rest.size()));
  return parse_located(text, name, 1);
}

void for_each_json_line(std::string_view text, const std::string& name,
                        const std::function<void(const Json&, std::size_t)>& visit) {
  text = utf8_content(text, name);
  for (std::size_t line = 1; !text.empty();) {
    const auto value = text.substr(0, first_value_length(text, name, line));
    if (!trim(value).empty()) {
      const auto row = parse_located(without_bom(value), name, line);
      try {
        visit(row, line);
      } catch (const Error& error) {
        throw Error("{}:{}: {}", name, line, error.what());
      }
    }
    line += std::ranges::count(value, '\n') + 1;
    text.remove_prefix(std::min(value.size() + 1, text.size()));
  }
}

}  // namespace guardfuzz
