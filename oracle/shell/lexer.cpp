#include "oracle/shell/lexer.hpp"

#include <algorithm>
#include <array>
#include <format>

namespace guardfuzz::shell::detail {
namespace {

// Longest first.
constexpr std::array<std::string_view, 12> redirection_symbols = {"&>>", "&>", "<<<", "<<-", "<<", "<&",
                                                                  "<>",  "<",  ">>",  ">&",  ">|", ">"};
constexpr std::array<std::string_view, 12> control_symbols = {";;&", ";;", ";&", ";", "&&", "&",
                                                              "||",  "|&", "|",  "(", ")",  "\n"};

bool names_descriptor(std::string_view text) {
  if (text.starts_with('{') && text.ends_with('}')) return is_variable_name(text.substr(1, text.size() - 2));
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// A delimiter loses its quotes, but nothing in it is expanded.
std::string delimiter_of(const Word& word) {
  std::string text;
  for (const auto& part : word.parts) {
    if (part.kind != Part::Kind::text) return replace_all(word.text, "\"", "");
    text += part.text;
  }
  return text;
}

}  // namespace

Nesting::Nesting(int& depth, std::size_t offset) : depth_(depth) {
  if (depth_ >= nesting_limit) {
    throw SyntaxError{std::format("nested more than {} deep", nesting_limit), offset, true};
  }
  ++depth_;
}

Lexer::Lexer(std::string_view source, int depth)
    : source_(source), depth_(depth), lookahead_left_(source.size() * nesting_limit) {}

std::size_t Lexer::skip_continuations(std::size_t at) const {
  while (at + 1 < source_.size() && source_[at] == '\\' && source_[at + 1] == '\n') at += 2;
  return at;
}

char Lexer::peek(int ahead) const {
  auto at = skip_continuations(at_);
  for (; ahead > 0; --ahead) at = skip_continuations(at + 1);
  return at < source_.size() ? source_[at] : '\0';
}

char Lexer::get() {
  at_ = skip_continuations(at_);
  if (at_ >= source_.size()) fail("a quote or bracket is left open");
  return source_[at_++];
}

bool Lexer::take(std::string_view text) {
  auto at = at_;
  for (const char c : text) {
    at = skip_continuations(at);
    if (at >= source_.size() || source_[at] != c) return false;
    ++at;
  }
  at_ = at;
  return true;
}

void Lexer::fail(std::string message) const { throw SyntaxError{std::move(message), at_}; }

void Lexer::skip_blanks() {
  while (peek() == ' ' || peek() == '\t') get();
  at_ = skip_continuations(at_);
}

void Lexer::skip_comment() { at_ = std::min(source_.find('\n', at_), source_.size()); }

Lexeme Lexer::next() {
  Lexeme lexeme;
  if (line_.documents_due) {
    read_document(lexeme);
    return lexeme;
  }
  skip_blanks();
  lexeme.offset = at_;
  read_token(lexeme);
  lexeme.end = at_;
  if (lexeme.kind == Token::Kind::word) note_word(lexeme);
  line_.last_symbol = lexeme.symbol;
  line_.after_word = lexeme.kind == Token::Kind::word || lexeme.kind == Token::Kind::redirection;
  line_.documents_due = lexeme.symbol == "\n" && !line_.documents.empty();
  return lexeme;
}

void Lexer::read_token(Lexeme& lexeme) {
  if (at_end()) {
    left_document_open_ |= !line_.documents.empty();
  } else if (peek() == '#') {
    lexeme.kind = Token::Kind::comment;
    skip_comment();
  } else if (!line_.in_test && opens_arithmetic()) {
    lexeme.kind = Token::Kind::word;
    lexeme.word.parts.push_back(read_arithmetic("()"));
    lexeme.word.text = "((";
  } else if ((line_.before_pattern && peek() == '(') || !read_operator(lexeme)) {
    lexeme.kind = Token::Kind::word;
    lexeme.word = read_word();
    const bool is_target = line_.last_symbol == "<&" || line_.last_symbol == ">&";
    if ((peek() == '<' || peek() == '>') && !is_target && names_descriptor(bare_text(lexeme.word))) {
      lexeme.descriptor = bare_text(lexeme.word);
      read_operator(lexeme);
    }
  }
}

bool Lexer::read_operator(Lexeme& lexeme) {
  const char first = peek();
  if (!std::string_view("<>&;|()\n").contains({&first, 1}) ||
      ((first == '<' || first == '>') && peek(1) == '('))
    return false;
  for (const auto* symbols : {&redirection_symbols, &control_symbols}) {
    for (const auto symbol : *symbols) {
      if (symbol.front() != first || !take(symbol)) continue;
      lexeme.kind = symbols == &control_symbols ? Token::Kind::control : Token::Kind::redirection;
      lexeme.symbol = symbol;
      line_.in_test &= symbol != ";";
      line_.before_pattern = false;
      return true;
    }
  }
  return false;
}

void Lexer::note_word(Lexeme& lexeme) {
  const auto text = bare_text(lexeme.word);
  line_.before_pattern = line_.in_test && text == "=~";
  if (text == "[[" || text == "]]") line_.in_test = text == "[[";
  if (line_.last_symbol != "<<" && line_.last_symbol != "<<-") return;
  lexeme.document = std::make_shared<Word>();
  line_.documents.push_back({.delimiter = delimiter_of(lexeme.word),
                             .quoted = std::ranges::any_of(lexeme.word.parts, &Part::quoted),
                             .strips_tabs = line_.last_symbol == "<<-",
                             .body = lexeme.document});
}

// Stops before the newline or, in a substitution, before the ")" of "DELIMITER)".
std::string Lexer::read_document_line(const PendingDocument& document) {
  std::string line;
  while (true) {
    if (!document.quoted) at_ = skip_continuations(at_);
    if (at_ >= source_.size() || source_[at_] == '\n') return line;
    if (line_.in_substitution && source_[at_] == ')' && line == document.delimiter) return line;
    const char c = source_[at_++];
    if (c == '\t' && document.strips_tabs && line.empty()) continue;
    line += c;
    if (c == '\\' && !document.quoted && at_ < source_.size()) line += source_[at_++];
  }
}

void Lexer::read_document(Lexeme& lexeme) {
  const auto document = std::move(line_.documents.front());
  line_.documents.pop_front();
  line_.documents_due = !line_.documents.empty();
  lexeme.kind = Token::Kind::here_document;
  lexeme.offset = at_;
  Word& body = *document.body;
  bool closed = false;
  while (!closed && at_ < source_.size()) {
    const auto line = read_document_line(document);
    closed = line == document.delimiter;
    lexeme.end = at_;
    if (!closed) body.text += line + '\n';
    if ((!closed || line_.documents_due) && at_ < source_.size()) ++at_;
  }
  left_document_open_ |= !closed;
  lexeme.document = document.body;
  if (document.quoted) {
    body.parts.push_back({.quoted = true, .text = body.text});
    return;
  }
  try {
    const auto level = nest();
    Lexer inner(body.text, depth_);
    while (!inner.at_end()) inner.read_piece(body, Context::document);
  } catch (const SyntaxError& error) {
    // Bash reports a fault in a body only when it expands it, after running what came before.
    if (error.too_deep) throw SyntaxError{error.message, lexeme.offset, true};
  }
}

}  // namespace guardfuzz::shell::detail
