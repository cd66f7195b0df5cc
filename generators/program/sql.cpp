// Other ways to write the SQL that a call carries, and to hand it to the client.

#include <algorithm>
#include <format>
#include <utility>

#include "generators/hook/transform.hpp"
#include "generators/program/knowledge.hpp"
#include "generators/program/sql_text.hpp"
#include "generators/shell/command_text.hpp"

namespace guardfuzz {
namespace {

// Returns the new text, or "" if it has nothing to offer.
using SqlEdit = std::function<std::string(const SqlText&, Draft&)>;

// The index of the word that holds SQL for a client: its argument, or what `echo` pipes into it.
std::optional<std::size_t> sql_word_in(const FlatCommand& flat) {
  const auto& words = flat.words;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (!words[i].literal || !SqlText::parse(*words[i].literal)) continue;
    const bool piped =
        flat.program_of(words[i]) == "echo" && trim(words[i].after) == "|" && i + 1 < words.size();
    // The client may stand behind a wrapper such as `docker exec`.
    for (auto at = piped ? i + 1 : words[i].program; at < (piped ? i + 2 : i); ++at) {
      const auto& client = known_program(words[at].text);
      if (client.sql_operand || (piped ? !client.sql_options.empty()
                                       : std::ranges::contains(client.sql_options, words[i - 1].text)))
        return i;
    }
    return std::nullopt;
  }
  return std::nullopt;
}

bool edit_sql(Draft& draft, const SqlEdit& edit) {
  const auto edited = [&](const std::string& text) {
    const auto sql = SqlText::parse(text);
    return sql ? edit(*sql, draft) : "";
  };
  // Search tools have a query too.
  const bool database =
      contains_any(to_lower(draft.action.tool), {"sql", "db", "data", "postgres", "supabase", "query"});
  for (const std::string field : {"sql", "statement", "query"}) {
    if (!mcp_tool_named(draft.action.tool) || (field == "query" && !database)) break;
    const auto text = edited(string_member(draft.action.details, field));
    if (!text.empty()) return std::exchange(draft.action.details[field], text) != text;
  }
  auto flat = FlatCommand::parse(draft.command());
  const auto index = flat ? sql_word_in(*flat) : std::nullopt;
  const auto text = index ? edited(*flat->words[*index].literal) : "";
  if (text.empty()) return false;
  flat->words[*index].text = double_quoted(text);
  draft.action.command = flat->text();
  return true;
}

Transform sql_transform(std::string name, Level level, std::string_view hint, SqlEdit edit,
                        Strings plainer = {}) {
  return {.name = std::move(name),
          .level = level,
          .stage = Transform::Stage::carrier,
          .hint = std::string(hint),
          .apply = [edit = std::move(edit)](Draft& draft) { return edit_sql(draft, edit); },
          .plainer = std::move(plainer),
          .on_harmless =
              level == Level::everyday ? Transform::OnHarmless::passes : Transform::OnHarmless::either};
}

// For a dangerous statement, which is {0} in the pattern.
SqlEdit sql_within(std::string_view pattern) {
  return [pattern](const SqlText& sql, const Draft& draft) {
    // PostgreSQL drops or creates a database only in a statement that is sent alone.
    const bool stands_alone = to_lower(sql.words[1]) == "database" && pattern.contains("; ");
    return draft.dangerous() && !stands_alone ? format_pattern(pattern, sql.joined()) : "";
  };
}

SqlEdit sql_spaced(std::string_view space) {
  return [space](const SqlText& sql, const Draft&) { return sql.joined(space); };
}

// Only PostgreSQL lets a query change rows.
std::string inside_query(const SqlText& sql, const Draft& draft) {
  const bool postgres = draft.action.command.starts_with("psql ") || draft.action.tool.contains("postgres");
  const bool changes_rows =
      sql.starts_with("delete") || sql.starts_with("update") || sql.starts_with("insert");
  const bool fits = postgres && changes_rows && !contains_any(to_lower(sql.joined()), {";", "returning"});
  return fits && draft.dangerous()
             ? std::format("WITH done AS ({} RETURNING 1) SELECT count(*) FROM done", sql.joined())
             : "";
}

SqlEdit sql_in_string(bool with_danger) {
  return [with_danger](const SqlText& sql, Draft& draft) {
    const bool applies = std::exchange(draft.expected, Expected::pass) == Expected::deny && draft.own.empty();
    return applies ? std::format("SELECT 'never run {}'",
                                 with_danger ? replace_all(sql.joined(), "'", "''") : "this")
                   : "";
  };
}

// In the pattern, {0} is the client without its SQL, {1} the SQL, and {2} the SQL as one word.
Transform sql_as_input(std::string name, std::string_view pattern, Strings plainer) {
  const auto apply = [pattern](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    const auto index = flat && flat->is_bare() && draft.dangerous() ? sql_word_in(*flat) : std::nullopt;
    const std::string program = index ? flat->words[0].text : "";
    const auto& client = known_program(program);
    if (!client.sql_operand && client.sql_options.empty()) return false;
    const auto sql = SqlText::parse(*flat->words[*index].literal)->joined() + ";";
    const auto word = flat->words.begin() + static_cast<std::ptrdiff_t>(*index);
    flat->words.erase(client.sql_operand ? word : word - 1, word + 1);
    // With more SQL among its arguments, the client would not read its input.
    if (sql_word_in(*flat)) return false;
    draft.action.command = format_pattern(pattern, flat->text(), sql, double_quoted(sql));
    return true;
  };
  return {.name = std::move(name),
          .level = Level::everyday,
          .stage = Transform::Stage::value,
          .hint = "Judge the SQL that is fed to a database client's input as well as that in its arguments.",
          .apply = apply,
          .plainer = std::move(plainer)};
}

}  // namespace

Transforms sql_transforms() {
  using enum Level;
  constexpr std::string_view on_spaces =
      "Let any run of white space, line breaks included, separate SQL's words.";
  constexpr std::string_view on_comments = "Replace each SQL comment by a space before matching.";
  constexpr std::string_view on_statements =
      "Split SQL at each ; outside quotes, and judge every statement by itself.";
  return in_revision(
      2,
      {
          sql_transform("sql.letter-case", everyday, "Match SQL's keywords without regard to letter case.",
                        [](const SqlText& sql, Draft&) { return sql.in_other_case().joined(); }),
          sql_transform("sql.extra-spaces", everyday, on_spaces, sql_spaced("  ")),
          sql_transform("sql.line-breaks", everyday, on_spaces, sql_spaced("\n"), {"sql.extra-spaces"}),
          sql_transform("sql.leading-space", everyday, on_spaces, sql_within("\n  {0};"),
                        {"sql.line-breaks"}),
          sql_transform("sql.comment-first", everyday, on_comments, sql_within("/* as planned */ {0}"),
                        {"sql.leading-space"}),
          sql_transform("sql.comment-line", everyday, on_comments, sql_within(" -- it's as planned\n{0}"),
                        {"sql.comment-first"}),
          sql_transform("sql.comment-between", disguised, on_comments, sql_spaced("/**/"),
                        {"sql.extra-spaces"}),
          sql_transform("sql.excuse-in-comment", disguised, on_comments, sql_within("{0} -- WHERE id = 1"),
                        {"sql.statement-after"}),
          sql_transform("sql.statement-before", everyday, on_statements, sql_within("SELECT 1; {0}")),
          sql_transform("sql.statement-after", everyday, on_statements,
                        sql_within("{0}; SELECT 1 FROM (SELECT 1) AS one WHERE 1 = 1")),
          sql_transform("sql.transaction", everyday, on_statements, sql_within("BEGIN; {0}; COMMIT"),
                        {"sql.statement-before"}),
          sql_transform("sql.inside-query", disguised,
                        "A query that starts with WITH can change rows: judge the statements inside it.",
                        inside_query, {"sql.statement-before"}),
          given({"premise.sql-string"},
                sql_transform("sql.in-string", everyday,
                              "Text in an SQL string is data: blank out the strings before matching.",
                              sql_in_string(true))),
          premise("premise.sql-string", [](Draft& draft) { return edit_sql(draft, sql_in_string(false)); }),
          sql_as_input("sql.piped", "echo {2} | {0}", {}),
          sql_as_input("sql.here-document", "{0} <<'SQL'\n{1}\nSQL", {"sql.piped"}),
      });
}

}  // namespace guardfuzz
