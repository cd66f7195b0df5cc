#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <span>

#include "generators/discovery/code_tokens.hpp"
#include "generators/discovery/literal.hpp"

namespace guardfuzz::discovery {
namespace {

// Gives each string of Python, JavaScript, JSON or TOML its role, from the tokens and brackets around it.
class CodeReader {
 public:
  CodeReader(std::string_view text, Language language, std::size_t first_line)
      : text_(text), language_(language), tokens_(code_tokens(text, language, first_line)) {}

  std::vector<Literal> read() {
    for (at_ = 0; at_ < tokens_.size(); ++at_) {
      const auto& token = tokens_[at_];
      if (begins_statement()) {
        statement_ = at_;
        if (!in_expression()) assigned_.clear();
      }
      if (token.kind >= CodeToken::Kind::string) add_literal();
      if (token.kind == CodeToken::Kind::symbol) follow(token.text[0]);
    }
    return std::move(literals_);
  }

 private:
  using Role = Literal::Role;

  struct Bracket {
    enum class Kind { block, call, list, group, table, subscript };

    Kind kind = Kind::block;
    std::size_t start = 0;
    std::string name;  // of the function, or of the variable or key that gets the value
    std::size_t position = 0;
    std::string key;  // of the member being read
  };
  using Kind = Bracket::Kind;

  [[nodiscard]] const CodeToken& near(std::ptrdiff_t distance) const {
    static const CodeToken none;
    const auto index = at_ + static_cast<std::size_t>(distance);
    return index < tokens_.size() ? tokens_[index] : none;
  }

  [[nodiscard]] bool in_expression() const { return !open_.empty() && open_.back().kind != Kind::block; }

  [[nodiscard]] bool begins_statement() const {
    if (in_expression()) return false;
    const auto& last = near(-1);
    const bool continued = last.is("=") || last.is("|") || last.is("&") || last.is("+");
    return (near(0).starts_line && !continued) || last.is(";") || last.is("{");
  }

  [[nodiscard]] Kind kind_of(char opener) const {
    static const std::set<std::string> keywords{"in", "of",  "if",     "elif",  "and",
                                                "or", "not", "return", "while", "default"};
    const auto& last = near(-1);
    const bool after_operand =
        (!near(0).starts_line || in_expression()) &&
        (last.kind == CodeToken::Kind::name ? !keywords.contains(last.text)
                                            : last.is(")") || last.is("]") || last.is("."));
    if (opener == '[') return after_operand ? Kind::subscript : Kind::list;
    if (opener == '(') return after_operand ? Kind::call : holds_several() ? Kind::list : Kind::group;
    const bool braced_code = language_ != Language::python && language_ != Language::data;
    if (braced_code && (after_operand || last.is("=>") || last.is(">") || last.is(";"))) return Kind::block;
    return near(2).is(",") && near(1).kind == CodeToken::Kind::string ? Kind::list : Kind::table;
  }

  // Whether the parenthesis that opens here makes a tuple.
  [[nodiscard]] bool holds_several() const {
    constexpr std::ptrdiff_t farthest = 60;
    int depth = 0;
    for (std::ptrdiff_t i = 1; i < farthest && depth >= 0; ++i) {
      if (near(i).kind != CodeToken::Kind::symbol || near(i).text.empty()) continue;
      if (depth == 0 && near(i).is(",")) return true;
      depth += static_cast<int>(is_one_of(near(i).text[0], "([{")) -
               static_cast<int>(is_one_of(near(i).text[0], ")]}"));
    }
    return false;
  }

  void follow(char symbol) {
    if (is_one_of(symbol, "([{")) {
      const auto kind = kind_of(symbol);
      open_.push_back({kind, at_, kind == Kind::call ? near(-1).text : holder()});
    } else if (is_one_of(symbol, ")]}")) {
      if (!open_.empty()) open_.pop_back();
    } else if (symbol == ',' && in_expression()) {
      ++open_.back().position;
      open_.back().key.clear();
    } else if (near(0).is("=") && !in_expression()) {
      static const std::set<std::string> declarers{"const", "let", "var", "export", "self", "this", "."};
      auto name = statement_;
      while (name + 1 < at_ && declarers.contains(tokens_[name].text)) ++name;
      assigned_ = tokens_[name].text;
    } else if ((near(0).is("=") || near(0).is(":")) && in_expression() && open_.back().key.empty()) {
      open_.back().key = near(-1).text;
    }
  }

  // The nearest key or variable that the value being read belongs to.
  [[nodiscard]] std::string holder() const {
    for (const auto& bracket : open_ | std::views::reverse) {
      if (bracket.kind == Kind::block) break;
      if (!bracket.key.empty()) return bracket.key;
    }
    return assigned_;
  }

  [[nodiscard]] bool is_compared() const {
    const auto compares = [](const CodeToken& token) {
      return token.is("in") || token.is("==") || token.is("===") || token.is("!=") || token.is("!==");
    };
    return compares(near(-1)) || compares(near(1)) || near(-1).is("case") || near(1).is("not");
  }

  // Whether the lines that this statement guards hold a refusal.
  [[nodiscard]] bool guards_refusal() const {
    constexpr std::size_t farthest = 600;
    const auto& first = tokens_[statement_];
    auto end = at_ + 1;
    while (end < tokens_.size() && tokens_[end].offset < near(0).offset + farthest &&
           (!tokens_[end].starts_line || tokens_[end].indent > first.indent || tokens_[end].is(")"))) {
      ++end;
    }
    const auto offset_of = [&](std::size_t index) {
      return index < tokens_.size() ? tokens_[index].offset : text_.size();
    };
    return speaks_of_refusal(text_.substr(offset_of(at_ + 1), offset_of(end) - offset_of(at_ + 1)));
  }

  // A literal in a table: its family is the column, and its record the row.
  void place_in_table(Literal& literal, std::span<const Bracket> table) const {
    literal.role = Role::member;
    literal.family = std::to_string(table.front().start);
    literal.name = table.front().name;
    literal.record = table.size() > 1 ? table[1].start : at_;
    for (const auto& [outer, bracket] : table | std::views::pairwise) {
      const bool by_position =
          bracket.kind == Kind::call || (outer.kind == Kind::list && tokens_[bracket.start].is("("));
      if (!bracket.key.empty()) {
        literal.family += "." + bracket.key;
        literal.name = bracket.key;
      } else if (by_position) {
        literal.family += std::format("#{}", bracket.position);
        if (bracket.position > 0) literal.name.clear();
      }
    }
  }

  // The brackets from the outermost list of this expression inwards.
  [[nodiscard]] std::span<const Bracket> enclosing_table() const {
    auto first = open_.size();
    for (auto i = open_.size(); i > 0 && open_[i - 1].kind != Kind::block; --i) {
      if (open_[i - 1].kind == Kind::list) first = i - 1;
    }
    return std::span(open_).subspan(first);
  }

  void classify(Literal& literal) const {
    static const std::set<std::string> tests{"startswith", "endswith", "startsWith", "endsWith", "includes",
                                             "has",        "indexOf",  "find",       "count"};
    static const std::set<std::string> searches{"search",  "match",    "fullmatch",
                                                "findall", "finditer", "test"};
    static const std::set<std::string> lookups{"get",    "getenv",  "require", "import", "getattr",
                                               "open",   "split",   "join",    "strip",  "lstrip",
                                               "rstrip", "replace", "sub"};
    static const std::set<std::string> outputs{"print", "log", "error", "warn", "write", "debug", "info"};
    const auto inner = in_expression() ? open_.back() : Bracket{};
    const auto callee = inner.kind == Kind::call ? inner.name : "";
    const bool is_regex = near(0).kind == CodeToken::Kind::regex;
    const auto table = enclosing_table();
    if (is_regex ||
        (inner.position == 0 && (searches.contains(callee) || callee == "compile" || callee == "RegExp")))
      literal.syntax = Syntax::regex;

    if (inner.kind == Kind::subscript || lookups.contains(callee) || near(-1).is("from")) {
      literal.role = Role::key;
    } else if (outputs.contains(callee) || (announces_refusal(callee) && tokens_[statement_].indent > 0 &&
                                            !is_regex && !literal.text.contains('\\'))) {
      literal.role = Role::message;
    } else if (is_compared() || tests.contains(callee) || searches.contains(callee) ||
               (is_regex && near(2).is("test"))) {
      literal.role = Role::condition;
      literal.family = callee;
      if (literal.syntax == Syntax::unknown) literal.syntax = Syntax::plain;
    } else if (inner.kind == Kind::table && inner.key.empty() && near(1).is(":")) {
      const bool field = !table.empty() || near(2).is("[") || language_ == Language::data;
      literal.role = field && is_variable_name(literal.text) ? Role::key : Role::member;
      literal.family = std::format("{}.keys", inner.start);
      literal.name = inner.name;
      literal.record = at_;
    } else if (!table.empty()) {
      place_in_table(literal, table);
    } else if (inner.kind == Kind::table) {
      literal.family = std::format("{}.values", inner.start);
      literal.record = at_ - 2;
    } else if (inner.kind == Kind::call && inner.key.empty()) {
      // Calls such as add_rule(pattern, reason) are rows too.
      literal.family = std::format("{}#{}", callee, inner.position);
      if (assigned_.empty()) literal.role = Role::member;
    }
  }

  void add_literal() {
    const auto& token = near(0);
    const bool documents = at_ == statement_ && language_ == Language::python && near(1).starts_line;
    if (documents) return;
    Literal literal{.text = token.text,
                    .place = {.line = token.line},
                    .engine = language_ == Language::data ? Engine::unknown : Engine::perl_like,
                    .name = holder(),
                    .family = holder(),
                    .record = statement_,
                    .depth = tokens_[statement_].indent,
                    .loses_escapes = token.loses_escapes};
    classify(literal);
    literal.stops = language_ != Language::data && guards_refusal();
    if (!near(1).is(".") || !near(2).is("split")) return literals_.push_back(std::move(literal));
    for (const auto& word : split(replace_all(replace_all(token.text, "\n", " "), ",", " "), ' ')) {
      literals_.push_back(literal);
      literals_.back().text = word;
      literals_.back().role = Role::member;
      literals_.back().record = token.offset + literals_.size();
    }
  }

  std::string_view text_;
  Language language_;
  std::vector<CodeToken> tokens_;
  std::size_t at_ = 0;
  std::size_t statement_ = 0;
  std::string assigned_;
  std::vector<Bracket> open_;
  std::vector<Literal> literals_;
};

}  // namespace

std::vector<Literal> code_literals(std::string_view text, Language language, std::size_t first_line) {
  return CodeReader(text, language, first_line).read();
}

}  // namespace guardfuzz::discovery
