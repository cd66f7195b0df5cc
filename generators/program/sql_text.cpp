#include "generators/program/sql_text.hpp"

#include <algorithm>
#include <set>

#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

const std::set<std::string> sql_verbs{"alter",  "create", "delete", "drop",     "grant",
                                      "insert", "revoke", "select", "truncate", "update"};
const std::set<std::string> other_sql_keywords{"all",   "cascade", "column", "database", "exists", "from",
                                               "if",    "index",   "into",   "on",       "schema", "set",
                                               "table", "to",      "values", "view",     "where"};

}  // namespace

std::optional<SqlText> SqlText::parse(std::string_view text) {
  if (contains_any(text, {"--", "/*", "#", "\\", "$", "["})) return std::nullopt;
  SqlText sql;
  char quote = 0;
  bool in_word = false;
  for (const char c : text.substr(0, text.find_last_not_of("; \t\r\n") + 1)) {
    const bool was_in_word = in_word;
    in_word = quote != 0 || !is_one_of(c, " \t\r\n");
    if (!in_word) continue;
    if (!was_in_word) sql.words.emplace_back();
    sql.words.back() += c;
    if (quote == 0 ? is_one_of(c, "'\"`") : c == quote) quote = quote == 0 ? c : '\0';
  }
  if (quote != 0 || sql.words.size() < 2 || !sql_verbs.contains(to_lower(sql.words[0]))) return std::nullopt;
  return sql;
}

std::string SqlText::joined(std::string_view space) const { return join(words, space); }

SqlText SqlText::in_other_case() const {
  auto other = *this;
  const bool was_lower = words[0] == to_lower(words[0]);
  for (auto& word : other.words) {
    const auto lower = to_lower(word);
    if (sql_verbs.contains(lower) || other_sql_keywords.contains(lower))
      word = was_lower ? to_upper(word) : lower;
  }
  return other;
}

bool SqlText::starts_with(std::string_view keyword) const { return to_lower(words[0]) == keyword; }

}  // namespace guardfuzz
