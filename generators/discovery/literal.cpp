#include "generators/discovery/literal.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>

#include "oracle/pcre.hpp"

namespace guardfuzz {

Language language_of(const std::string& path, std::string_view text) {
  using enum Language;
  static const std::map<std::string, Language> by_extension{
      {".py", python},     {".js", javascript},  {".mjs", javascript}, {".cjs", javascript},
      {".ts", javascript}, {".mts", javascript}, {".cts", javascript}, {".sh", shell},
      {".bash", shell},    {".zsh", shell},      {".rb", other},       {".pl", other}};
  if (text.contains('\0')) return other;
  const auto known = by_extension.find(to_lower(std::filesystem::path(path).extension().string()));
  if (known != by_extension.end()) return known->second;
  if (!text.starts_with("#!")) return data;
  const auto first = text.substr(0, text.find('\n'));
  if (contains_any(first, {"python", "uv run"})) return python;
  if (contains_any(first, {"node", "bun", "deno", "tsx"})) return javascript;
  return first.contains("sh") ? shell : other;
}

}  // namespace guardfuzz

namespace guardfuzz::discovery {
namespace {

using Role = Literal::Role;

bool is_surely_regex(const Literal& literal) {
  static const thread_local Pcre signs(R"(\\[sbwdS.]|\[\[:|\(\?|^\^|[\w)]\$$|\([\w -]+\|[\w |-]+\)|\[\^)");
  return literal.syntax == Syntax::regex || signs.search(literal.text) != nullptr;
}

Syntax syntax_by_looks(const std::string& text) {
  static const thread_local Pcre regex(R"(\.[*+].|\\[^\\]|\w\|[\w.-]|\w\?\w|\[\w-\w|[\])][*+?{]|\.\+$)");
  if (!text.starts_with('*') && regex.search(text) != nullptr && Pcre(text).valid()) return Syntax::regex;
  return text.contains('*') ? Syntax::glob : Syntax::plain;
}

bool is_prose(const Literal& literal) {
  static const thread_local Pcre sentence(
      R"(^\W*[A-Z][A-Za-z]+:?( \S+)* [a-z]{2,}\b.* |( [a-z]{2,}){5}|\n.*\w)");
  return !is_surely_regex(literal) && sentence.search(literal.text) != nullptr;
}

// The columns of a table of rules that describe a rule and do not decide anything.
bool names_description(const std::string& name) {
  static const thread_local Pcre names(
      R"((?i)^(id|level|severity|category|type|action|event|operator|field|label|title|version|tags?|decision|)"
      R"(\w*(reason|message|msg|description|desc|hint|suggestion|explanation|alternative|why|advice|note)s?)$)");
  return names.search(name) != nullptr;
}

// "Bash(git push:*)", as permission rules are written, stands for the glob inside.
void unwrap_permission_rule(Literal& literal) {
  static const thread_local Pcre rule(R"(^(?:Bash|Read|Write|Edit)\((.+)\)$)");
  if (const auto* found = rule.search(literal.text)) {
    literal.text = replace_all(literal.text.substr(found[2], found[3] - found[2]), ":*", "*");
    literal.syntax = Syntax::glob;
  }
}

// What one literal leaves open, its neighbours in the same column settle.
void settle_family(const std::vector<Literal*>& family) {
  const auto count = [&](auto is) {
    return static_cast<std::size_t>(std::ranges::count_if(family, [&](const auto* one) { return is(*one); }));
  };
  const bool column = family.front()->role == Role::member;
  const bool all_regex = column && count(is_surely_regex) * 3 >= family.size();
  const bool all_prose = column && count(is_prose) * 2 > family.size();
  for (auto* literal : family) {
    if (literal->syntax == Syntax::unknown) unwrap_permission_rule(*literal);
    const bool tested = literal->role == Role::condition || literal->syntax != Syntax::unknown;
    if (literal->role != Role::key && !tested &&
        (all_prose || (!column && is_prose(*literal)) || names_description(literal->name) ||
         (literal->name == "name" && std::ranges::count(literal->text, '-') > 1))) {
      literal->role = Role::message;
    }
    if (literal->syntax != Syntax::unknown) continue;
    literal->syntax = all_regex || is_surely_regex(*literal) ? Syntax::regex : syntax_by_looks(literal->text);
  }
}

// In a row such as (pattern, "force push"), the text after the pattern says what it finds.
void mark_captions(std::vector<Literal>& literals) {
  for (auto&& [before, literal] : literals | std::views::pairwise) {
    const bool follows = before.syntax == Syntax::regex || before.role == Role::message;
    if (follows && literal.role == Role::member && literal.syntax != Syntax::regex && literal.name.empty() &&
        before.record == literal.record && before.family != literal.family) {
      literal.role = Role::message;
    }
  }
}

std::vector<Literal> read_literals(const SourceFile& file) {
  const auto text = replace_all(without_bom(file.text), "\r\n", "\n");
  if (file.language == Language::shell) return shell_literals(text);
  if (file.language != Language::data) return code_literals(text, file.language);
  const auto name = to_lower(file.path);
  const bool bracketed = name.contains(".json") || name.ends_with(".toml") || trim(text).starts_with('{');
  return bracketed ? code_literals(text, Language::data) : outline_literals(text);
}

}  // namespace

std::vector<Literal> literals_of(const SourceFile& file) {
  auto literals = read_literals(file);
  std::erase_if(literals, [](const Literal& literal) { return trim(literal.text).empty(); });
  std::map<std::string, std::vector<Literal*>> families;
  for (auto& literal : literals) {
    literal.place.file = file.path;
    literal.family = file.path + ":" + literal.family;
    families[literal.family].push_back(&literal);
  }
  for (const auto& family : families | std::views::values) settle_family(family);
  mark_captions(literals);
  return literals;
}

bool speaks_of_refusal(std::string_view text) {
  static const thread_local Pcre words(
      R"((?i)exit\W{1,2}2|deny|denied|(?<![a-z])(block|ask\b)|danger|forbid|refus|reject|banned|protect|destruct|sensitiv)");
  return words.search(text) != nullptr;
}

bool announces_refusal(std::string_view function) {
  static const thread_local Pcre names(
      R"((?i)^_?((log|emit|do|hard|soft)_?)?(deny|block|ask|warn|fail|reject|die|log)(ed)?$)");
  return names.search(function) != nullptr;
}

bool speaks_of_exemption(std::string_view name) {
  static const thread_local Pcre words(
      R"((?i)(?<!dis|not_)allow|(?<!un)safe(?!ty)|white|exempt|except|exclu|ignore|skip)");
  return words.search(name) != nullptr;
}

}  // namespace guardfuzz::discovery
