#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "oracle/shell/lexer.hpp"

namespace guardfuzz::shell {
namespace detail {
namespace {

constexpr std::array<std::string_view, 14> list_enders = {"then", "elif", "else", "fi", "do",  "done", "esac",
                                                          "}",    ")",    ";;",   ";&", ";;&", "in",   "]]"};
constexpr std::array<std::string_view, 10> compound_openers = {"{",   "(",      "if",   "while", "until",
                                                               "for", "select", "case", "[[",    "(("};

bool holds_array(const Word& word) {
  return std::ranges::find(word.parts, Part::Kind::array, &Part::kind) != word.parts.end();
}

bool takes_arrays(const std::vector<Word>& words) {
  constexpr std::array<std::string_view, 8> builtins = {"declare",  "typeset", "local", "export",
                                                        "readonly", "alias",   "eval",  "let"};
  return !words.empty() && std::ranges::find(builtins, bare_text(words.front())) != builtins.end();
}

// Recursive descent with one token of lookahead, which is read only when it is needed.
class Parser {
 public:
  explicit Parser(Lexer& lexer) : lexer_(lexer) {}

  Parsed all() {
    Parsed parsed;
    try {
      for (skip_newlines(); !peek().is_end(); skip_newlines()) {
        Script line;
        while (and_or(line) && !at("\n") && !peek().is_end()) {
        }
        if (!peek().is_end()) expect("\n");
        std::ranges::move(line, std::back_inserter(parsed.script));
      }
    } catch (SyntaxError& error) {
      parsed.error = std::move(error);
    }
    return parsed;
  }

  Script substitution() {
    const auto level = lexer_.nest();
    auto script = list();
    expect(")");
    return script;
  }

 private:
  const Lexeme& peek() {
    while (!next_ || next_->kind == Token::Kind::comment || next_->kind == Token::Kind::here_document) {
      next_ = lexer_.next();
    }
    return *next_;
  }

  Lexeme take() {
    last_end_ = peek().end;
    return *std::exchange(next_, std::nullopt);
  }

  // The next token as an operator or reserved word.
  std::string_view symbol() {
    const auto& next = peek();
    if (next.kind != Token::Kind::word) return next.symbol;
    return next.word.text == "((" ? "((" : bare_text(next.word);
  }

  bool at(std::string_view text) { return symbol() == text; }
  bool at_any(const auto& texts) { return std::ranges::find(texts, symbol()) != texts.end(); }
  bool at_word() { return peek().kind == Token::Kind::word && !at("(("); }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
  }

  [[noreturn]] void unexpected() {
    const auto& next = peek();
    const auto text = lexer_.source().substr(next.offset, next.end - next.offset);
    throw SyntaxError{next.is_end() ? "unexpected end of text"
                                    : std::format("unexpected `{}`", printable(abbreviate(text, 40))),
                      next.offset};
  }

  void expect(std::string_view text) {
    if (!accept(text)) unexpected();
  }

  Word word() {
    if (!at_word()) unexpected();
    return take().word;
  }

  void skip_newlines() {
    while (accept("\n")) {
    }
  }

  Script list() {
    Script script;
    for (skip_newlines(); !peek().is_end() && !at_any(list_enders); skip_newlines()) {
      if (!and_or(script) && !at("\n")) break;
    }
    return script;
  }

  Script filled_list() {
    auto script = list();
    if (script.empty()) unexpected();
    return script;
  }

  Script list_up_to(std::string_view closer) {
    auto script = filled_list();
    expect(closer);
    return script;
  }

  // Whether ";" or "&" followed.
  bool and_or(Script& script) {
    script.push_back(pipeline());
    while (at("&&") || at("||")) {
      const bool both = take().symbol == "&&";
      skip_newlines();
      script.push_back(pipeline());
      script.back().condition =
          both ? Pipeline::Condition::after_success : Pipeline::Condition::after_failure;
    }
    script.back().background = accept("&");
    return script.back().background || accept(";");
  }

  Pipeline pipeline() {
    Pipeline result;
    while (at("!") || at("time")) {
      if (accept("time")) {
        accept("-p");
        accept("--");
      } else {
        take();
        result.negated = !result.negated;
      }
      if (at(";") || at("\n") || peek().is_end()) return result;
    }
    result.commands.push_back(command());
    while (accept("|") || accept("|&")) {
      skip_newlines();
      result.commands.push_back(command());
    }
    return result;
  }

  Command command() {
    if (at_any(compound_openers)) return compound();
    if (at_any(list_enders) || at("!")) unexpected();
    if (accept("function")) {
      const auto name = word();
      if (!accept("(") || accept(")")) return function(name, compound_after_newlines());
      const auto level = lexer_.nest();
      return function(name, redirected({.kind = Command::Kind::subshell, .bodies = only(list_up_to(")"))}));
    }
    const bool coprocess = accept("coproc");
    return coprocess && at_any(compound_openers) ? compound() : simple(coprocess);
  }

  // A braced list would copy the tree.
  template <typename T>
  static std::vector<T> only(T element) {
    std::vector<T> elements;
    elements.push_back(std::move(element));
    return elements;
  }

  static Command function(const Word& name, Command body) {
    return {.kind = Command::Kind::function,
            .name = literal_value(name).value_or(name.text),
            .bodies = only(only(Pipeline{.commands = only(std::move(body))}))};
  }

  Command simple(bool coprocess) {
    Command result;
    const auto start = peek().offset;
    std::size_t count = 0;
    for (; at_word() || peek().kind == Token::Kind::redirection; ++count) {
      if (!at_word()) {
        result.redirections.push_back(redirection());
        continue;
      }
      auto next = word();
      const bool assigns = result.words.empty() && is_assignment(next);
      if (count == 0 && !assigns && coprocess && at_any(compound_openers)) return compound();
      if (count == 0 && !assigns && accept("(")) {
        expect(")");
        return function(next, compound_after_newlines());
      }
      if (!assigns && holds_array(next) && !takes_arrays(result.words)) {
        throw SyntaxError{"unexpected `(`", last_end_ - next.text.size()};
      }
      (assigns ? result.assignments : result.words).push_back(std::move(next));
    }
    if (count == 0) unexpected();
    result.text = lexer_.source().substr(start, last_end_ - start);
    return result;
  }

  Redirection redirection() {
    auto operation = take();
    if (!at_word()) unexpected();
    auto target = take();
    return {std::move(operation.descriptor), std::string(operation.symbol), std::move(target.word),
            std::move(target.document)};
  }

  Command redirected(Command result) {
    while (peek().kind == Token::Kind::redirection) result.redirections.push_back(redirection());
    return result;
  }

  Command compound_after_newlines() {
    skip_newlines();
    return compound();
  }

  Command compound() {
    const auto level = lexer_.nest();
    if (accept("{")) return redirected({.kind = Command::Kind::group, .bodies = only(list_up_to("}"))});
    if (accept("(")) return redirected({.kind = Command::Kind::subshell, .bodies = only(list_up_to(")"))});
    if (at("((")) return redirected({.kind = Command::Kind::test, .words = only(take().word)});
    if (accept("[[")) return redirected(test());
    if (accept("if")) return redirected(branch());
    if (accept("while")) return redirected(loop(Command::Kind::while_loop));
    if (accept("until")) return redirected(loop(Command::Kind::until_loop));
    if (accept("for") || accept("select")) return redirected(for_loop());
    expect("case");
    return redirected(choice());
  }

  // Only the words matter here, for the substitutions in them; the operators are not checked.
  Command test() {
    Command result{.kind = Command::Kind::test};
    while (!accept("]]")) {
      if (!at_any(std::array<std::string_view, 7>{"&&", "||", "(", ")", "<", ">", "\n"})) {
        result.words.push_back(word());
      } else {
        take();
      }
    }
    return result;
  }

  Command branch() {
    Command result{.kind = Command::Kind::branch};
    do {
      result.bodies.push_back(list_up_to("then"));
      result.bodies.push_back(filled_list());
    } while (accept("elif"));
    if (accept("else")) result.bodies.push_back(filled_list());
    expect("fi");
    return result;
  }

  Command loop(Command::Kind kind) {
    Command result{.kind = kind, .bodies = only(list_up_to("do"))};
    result.bodies.push_back(list_up_to("done"));
    return result;
  }

  Command for_loop() {
    Command result{.kind = Command::Kind::for_loop};
    if (at("((")) {
      result.words.push_back(take().word);
      accept(";");
    } else {
      const auto name = word();
      result.name = literal_value(name).value_or(name.text);
      const bool ended = accept(";");
      skip_newlines();
      if (!ended && accept("in")) {
        while (at_word()) result.words.push_back(word());
        if (!accept(";")) expect("\n");
      } else {
        result.words.push_back({"\"$@\"", {{.kind = Part::Kind::parameter, .quoted = true, .text = "@"}}});
      }
    }
    skip_newlines();
    const bool braced = accept("{");
    if (!braced) expect("do");
    result.bodies.push_back(list_up_to(braced ? "}" : "done"));
    return result;
  }

  Command choice() {
    Command result{.kind = Command::Kind::choice, .words = only(word())};
    skip_newlines();
    expect("in");
    for (skip_newlines(); !at("esac"); skip_newlines()) {
      accept("(");
      auto& patterns = result.patterns.emplace_back();
      do {
        patterns.push_back(word());
      } while (accept("|"));
      expect(")");
      result.bodies.push_back(list());
      if (!accept(";;") && !accept(";&") && !accept(";;&")) break;
    }
    expect("esac");
    return result;
  }

  Lexer& lexer_;
  std::optional<Lexeme> next_;
  std::size_t last_end_ = 0;
};

}  // namespace

Script parse_substitution(Lexer& lexer) { return Parser(lexer).substitution(); }

Parsed parse_all(Lexer& lexer) { return Parser(lexer).all(); }

}  // namespace detail

Parsed parse(std::string_view text) {
  detail::Lexer lexer(text);
  return detail::parse_all(lexer);
}

}  // namespace guardfuzz::shell
