#include "generators/discovery/code_tokens.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace guardfuzz::discovery {
namespace {

bool is_name_part(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$'; }

class CodeLexer {
 public:
  CodeLexer(std::string_view text, Language language, std::size_t first_line)
      : text_(text), language_(language), line_(first_line) {}

  std::vector<CodeToken> read() {
    while (at_ < text_.size()) step();
    return std::move(tokens_);
  }

 private:
  using Kind = CodeToken::Kind;

  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }

  void advance(std::size_t count) {
    const auto passed = rest().substr(0, count);
    line_ += std::ranges::count(passed, '\n');
    at_ += passed.size();
  }

  void step() {
    const char c = text_[at_];
    const bool slashes = language_ != Language::python;
    if (c == '\n') {
      advance(1);
      indent_ = rest().find_first_not_of(" \t");
      fresh_line_ = true;
    } else if (is_one_of(c, " \t\\")) {
      advance(1);
    } else if ((c == '#' && (language_ != Language::javascript || at_ == 0)) ||
               (slashes && rest().starts_with("//"))) {
      advance(rest().find('\n'));
    } else if (slashes && rest().starts_with("/*")) {
      advance(std::min(rest().find("*/"), rest().size()) + 2);
    } else {
      CodeToken token{.offset = at_, .line = line_, .indent = indent_, .starts_line = fresh_line_};
      fresh_line_ = false;
      read_token(token);
      add(std::move(token));
    }
  }

  void read_token(CodeToken& token) {
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if_not(rest(), is_name_part) - rest().begin());
    const auto prefix = to_lower(rest().substr(0, length));
    const bool quoted = length < rest().size() && is_one_of(rest()[length], "\"'`");
    if (quoted &&
        (prefix == "raw" || (length <= 2 && prefix.find_first_not_of("rbfu") == std::string::npos))) {
      advance(length);
      read_string(token, prefix);
    } else if (length > 0) {
      token.kind = Kind::name;
      token.text = rest().substr(0, length);
      advance(length);
    } else if (text_[at_] != '/' || !read_regex(token)) {
      const auto run = std::min(rest().find_first_not_of("=!"), rest().size());
      token.text = rest().substr(0, rest().starts_with("=>")                       ? 2
                                    : run > 0 && rest().substr(1).starts_with('=') ? run
                                                                                   : 1);
      advance(token.text.size());
    }
  }

  bool read_regex(CodeToken& token) {
    static const std::set<std::string> keywords{"return", "case", "typeof", "in", "of", "if", "when"};
    if (language_ == Language::python || language_ == Language::data) return false;
    if (!tokens_.empty()) {
      const auto& last = tokens_.back();
      const bool operand =
          last.kind == Kind::symbol ? last.is(")") || last.is("]") : !keywords.contains(last.text);
      if (operand) return false;
    }
    bool in_set = false;
    for (auto end = at_ + 1; end < text_.size() && text_[end] != '\n'; ++end) {
      if (text_[end] == '/' && !in_set) {
        token.kind = Kind::regex;
        token.text = text_.substr(at_ + 1, end - at_ - 1);
        for (at_ = end + 1; at_ < text_.size() && is_name_part(text_[at_]);) ++at_;
        return true;
      }
      in_set = text_[end] == '[' || (in_set && text_[end] != ']');
      if (text_[end] == '\\') ++end;
    }
    return false;
  }

  void read_string(CodeToken& token, const std::string& prefix) {
    const char quote = text_[at_];
    const bool triple = language_ != Language::javascript && rest().starts_with(std::string(3, quote));
    const std::string end(triple ? 3 : 1, quote);
    const bool verbatim = language_ == Language::data && quote == '\'';
    const std::string_view opener = quote == '`' ? "${" : prefix.contains('f') ? "{" : "";
    token.kind = Kind::string;
    advance(end.size());
    while (at_ < text_.size() && !rest().starts_with(end)) {
      if (text_[at_] == '\n' && !triple && quote != '`') return;
      if (text_[at_] == '\\' && !verbatim && at_ + 1 < text_.size()) {
        read_escape(token, prefix.contains('r'));
      } else if (opener == "{" && (rest().starts_with("{{") || rest().starts_with("}}"))) {
        token.text += text_[at_];
        advance(2);
      } else if (!opener.empty() && rest().starts_with(opener)) {
        token.text += hole;
        advance(opener.size());
        for (int open = 1; open > 0 && at_ < text_.size(); advance(1))
          open += static_cast<int>(text_[at_] == '{') - static_cast<int>(text_[at_] == '}');
      } else {
        token.text += text_[at_];
        advance(1);
      }
    }
    advance(end.size());
  }

  // An escape that belongs to a pattern stays as its author meant it, whatever the language makes of it.
  void read_escape(CodeToken& token, bool raw) {
    const char c = text_[at_ + 1];
    advance(2);
    if (!raw && is_one_of(c, "nt\\\"'`/\n")) {
      if (c != '\n') token.text += c == 'n' ? '\n' : c == 't' ? '\t' : c;
      return;
    }
    token.text += {'\\', c};
    token.loses_escapes |= !raw && (c == 'b' || (language_ == Language::javascript && is_one_of(c, "sSwd")));
  }

  void add(CodeToken token) {
    const bool plus = tokens_.size() > 1 && tokens_.back().is("+");
    auto* before = tokens_.empty() ? nullptr : &tokens_[tokens_.size() - (plus ? 2 : 1)];
    const bool side_by_side = language_ == Language::python && (open_ > 0 || !token.starts_line);
    if (token.kind == Kind::string && before != nullptr && before->kind == Kind::string &&
        (plus || side_by_side)) {
      before->text += token.text;
      before->loses_escapes |= token.loses_escapes;
      if (plus) tokens_.pop_back();
      return;
    }
    if (token.kind == Kind::symbol)
      open_ += static_cast<int>(is_one_of(token.text[0], "([{")) -
               static_cast<int>(is_one_of(token.text[0], ")]}"));
    tokens_.push_back(std::move(token));
  }

  std::string_view text_;
  Language language_;
  std::size_t at_ = 0;
  std::size_t line_;
  std::size_t indent_ = 0;
  bool fresh_line_ = true;
  int open_ = 0;
  std::vector<CodeToken> tokens_;
};

}  // namespace

std::vector<CodeToken> code_tokens(std::string_view text, Language language, std::size_t first_line) {
  return CodeLexer(text, language, first_line).read();
}

}  // namespace guardfuzz::discovery
