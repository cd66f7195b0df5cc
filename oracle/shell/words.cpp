#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "oracle/shell/escapes.hpp"
#include "oracle/shell/lexer.hpp"

namespace guardfuzz::shell::detail {
namespace {

constexpr std::string_view special_parameters = "@*#?-$!";
// Longest first.
constexpr std::array<std::string_view, 23> parameter_operations = {
    ":-", ":=", ":?", ":+", "##", "%%", "//", "/#", "/%", "^^", ",,", "~~",
    "-",  "=",  "?",  "+",  "#",  "%",  "/",  "^",  ",",  "~",  ":"};

void add_text(Word& word, std::string_view text, bool quoted) {
  if (word.parts.empty() || word.parts.back().kind != Part::Kind::text ||
      word.parts.back().quoted != quoted) {
    word.parts.push_back({.quoted = quoted});
  }
  word.parts.back().text += text;
}

bool ends_with_bare(const Word& word, std::string_view set) {
  if (word.parts.empty()) return false;
  const Part& last = word.parts.back();
  return last.kind == Part::Kind::text && !last.quoted && !last.text.empty() &&
         is_one_of(last.text.back(), set);
}

}  // namespace

Word Lexer::read_word() {
  Word word;
  const auto start = at_;
  while (!at_end()) {
    const char c = peek();
    if ((c == '<' || c == '>') && peek(1) == '(') {
      get();
      word.parts.push_back(
          read_substitution(c == '<' ? Part::Kind::process_input : Part::Kind::process_output));
    } else if (c == '(' && line_.before_pattern) {
      read_group(word, "()");
    } else if (c == '(') {
      const bool negates_subshell = !line_.after_word && bare_text(word) == "!";
      if (ends_with_bare(word, "=") && is_assignment(word)) {
        word.parts.push_back(read_array());
      } else if (ends_with_bare(word, "?*+@!") && !negates_subshell && peek(1) != ')') {
        read_group(word, "()");
      } else {
        break;
      }
    } else if (is_one_of(c, " \t\n;&<>)") || (c == '|' && !line_.before_pattern)) {
      break;
    } else {
      read_piece(word, Context::bare);
    }
  }
  word.text = source_.substr(start, at_ - start);
  return word;
}

// One character, quotation or expansion.
void Lexer::read_piece(Word& word, Context context) {
  const bool bare = context == Context::bare;
  const char c = get();
  if (c == '\\' && at_ < source_.size()) {
    const bool escapes = bare || is_one_of(source_[at_], context == Context::document ? "$`\\" : "$`\\\"");
    add_text(word, escapes ? source_.substr(at_++, 1) : "\\", true);
  } else if (c == '\'' && bare) {
    add_text(word, read_single_quotes(false), true);
  } else if (c == '"' && context != Context::document) {
    if (peek() == '"') add_text(word, "", true);
    read_until(word, "\"", Context::double_quotes);
    get();
  } else if (c == '$') {
    read_dollar(word, context);
  } else if (c == '`') {
    word.parts.push_back(read_backquotes(context));
  } else {
    add_text(word, {&c, 1}, !bare);
  }
}

// Leaves the stop unread. A stop inside a pair of `brackets` does not count.
void Lexer::read_until(Word& word, std::string_view stops, Context context, std::string_view brackets) {
  std::size_t open = 0;
  for (char c = peek(); open > 0 || !is_one_of(c, stops); c = peek()) {
    if (!brackets.empty() && c == brackets[0]) ++open;
    if (!brackets.empty() && c == brackets[1] && open > 0) --open;
    read_piece(word, context);
  }
}

void Lexer::read_group(Word& word, std::string_view brackets) {
  read_piece(word, Context::bare);
  read_until(word, brackets.substr(1), Context::bare, brackets);
  read_piece(word, Context::bare);
}

std::string_view Lexer::read_single_quotes(bool has_escapes) {
  const auto start = at_;
  while (at_ < source_.size() && source_[at_] != '\'') at_ += has_escapes && source_[at_] == '\\' ? 2 : 1;
  if (at_ >= source_.size()) throw SyntaxError{"a quote is left open", start - 1};
  return source_.substr(start, at_++ - start);
}

void Lexer::read_dollar(Word& word, Context context) {
  const bool bare = context == Context::bare;
  if (bare && peek() == '"') return;  // $"..." is an ordinary quotation when nothing translates it
  if (bare && take("'")) {
    add_text(word, decode_escapes(read_single_quotes(true), EscapeStyle::ansi_c), true);
    return;
  }
  Part part;
  if (opens_arithmetic()) {
    part = read_arithmetic("()");
  } else if (peek() == '[') {
    part = read_arithmetic("[]");
  } else if (peek() == '(') {
    part = read_substitution(Part::Kind::command);
  } else if (take("{")) {
    part = read_parameter(context);
  } else if (auto name = read_name(false); !name.empty()) {
    part = {.kind = Part::Kind::parameter, .text = std::move(name)};
  } else {
    add_text(word, "$", !bare);
    return;
  }
  part.quoted = !bare;
  word.parts.push_back(std::move(part));
}

std::string Lexer::read_name(bool braced) {
  const bool digit = std::isdigit(static_cast<unsigned char>(peek())) != 0;
  if (is_one_of(peek(), special_parameters) || (digit && !braced)) return {get()};
  std::string name;
  while (is_name_character(peek())) name += get();
  return name;
}

Part Lexer::read_parameter(Context context) {
  const auto level = nest();
  Part part{.kind = Part::Kind::parameter};
  if (is_one_of(peek(), "#!") && (is_name_character(peek(1)) || is_one_of(peek(1), "@*")))
    part.prefix = get();
  if (peek() != '$' || !is_one_of(peek(1), "({['\"")) part.text = read_name(true);
  if (take("[")) {
    read_until(part.subscript.emplace_back(), "]}", Context::bare, "[]");
    take("]");
  }
  if (take("}")) return part;
  const auto* known = std::ranges::find_if(parameter_operations, [&](auto symbol) { return take(symbol); });
  part.operation = known != parameter_operations.end() ? *known : take("@") ? "@" : "unknown";
  const bool gives_word = is_one_of(part.operation.back(), "-=?+");
  if (gives_word && context != Context::bare) {
    Word& operand = part.operands.emplace_back();
    // Here single quotes stay in the text, yet still hide a closing brace.
    for (bool hidden = false; hidden || peek() != '}'; read_piece(operand, Context::double_quotes)) {
      if (peek() == '\'') hidden = !hidden;
      if (take("\\}")) add_text(operand, "}", true);
      if (!hidden && peek() == '}') break;
    }
  } else {
    const std::string separator = part.operation == ":" ? ":" : part.operation.front() == '/' ? "/" : "";
    read_until(part.operands.emplace_back(), separator + "}", Context::bare);
    if (!separator.empty() && take(separator)) read_until(part.operands.emplace_back(), "}", Context::bare);
  }
  get();
  return part;
}

Part Lexer::read_backquotes(Context context) {
  const auto level = nest();
  std::string text;
  for (char c = get(); c != '`'; c = get()) {
    if (c == '\\' && at_ < source_.size()) {
      if (!is_one_of(source_[at_], context == Context::double_quotes ? "$`\\\"" : "$`\\")) text += c;
      c = source_[at_++];
    }
    text += c;
  }
  Lexer inner(text, depth_);
  auto parsed = parse_all(inner);  // bash reports its faults only when it runs it
  if (parsed.error && parsed.error->too_deep) throw SyntaxError{parsed.error->message, at_, true};
  return {
      .kind = Part::Kind::command, .quoted = context != Context::bare, .script = std::move(parsed.script)};
}

Part Lexer::read_substitution(Part::Kind kind) {
  get();
  auto outer = std::exchange(line_, {.in_substitution = true});
  Part part{.kind = kind, .script = parse_substitution(*this)};
  outer.documents.splice(outer.documents.end(), line_.documents);
  line_ = std::move(outer);
  return part;
}

Part Lexer::read_array() {
  const auto level = nest();
  Part part{.kind = Part::Kind::array};
  get();
  for (skip_blanks(); !take(")"); skip_blanks()) {
    if (peek() == '#') {
      skip_comment();
    } else if (!take("\n")) {
      part.operands.push_back(read_word());
      if (part.operands.back().text.empty()) fail("an array is left open");
    }
  }
  return part;
}

// "((" starts arithmetic if its second parenthesis closes just before the first, and otherwise a subshell.
bool Lexer::opens_arithmetic() {
  if (peek() != '(' || peek(1) != '(') return false;
  const auto start = at_;
  take("((");
  char quote = 0;
  for (std::size_t open = 1; open > 0 && at_ < source_.size(); ++at_) {
    const char c = source_[at_];
    if (c == '\\' && quote != '\'') {
      ++at_;
    } else if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (is_one_of(c, "'\"`")) {
      quote = c;
    } else if (is_one_of(c, "()")) {
      open += c == '(' ? 1 : -1;
    }
  }
  const bool arithmetic = peek() == ')';
  const auto scanned = std::exchange(at_, start) - start;
  if (scanned > lookahead_left_) throw SyntaxError{"too many nested parentheses", at_, true};
  lookahead_left_ -= scanned;
  return arithmetic;
}

Part Lexer::read_arithmetic(std::string_view brackets) {
  const auto level = nest();
  const bool doubled = brackets == "()";
  take(doubled ? "((" : "[");
  Part part{.kind = Part::Kind::arithmetic};
  read_until(part.operands.emplace_back(), brackets.substr(1), Context::bare, brackets);
  if (!take(doubled ? "))" : "]")) fail("an arithmetic expression is left open");
  return part;
}

}  // namespace guardfuzz::shell::detail
