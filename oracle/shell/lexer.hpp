#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>

#include "oracle/shell/syntax.hpp"
#include "oracle/shell/tree.hpp"

// The inside of tokenize and parse. Everything here throws SyntaxError.
namespace guardfuzz::shell::detail {

struct Lexeme {
  Token::Kind kind = Token::Kind::control;
  std::size_t offset = 0, end = 0;
  Word word;                       // its text is "((" for an arithmetic command
  std::string descriptor;          // of a redirection
  std::string_view symbol;         // the operator; a control without one is the end of the text
  std::shared_ptr<Word> document;  // on a here-document and its delimiter; filled when the line ends

  [[nodiscard]] bool is_end() const { return kind == Token::Kind::control && symbol.empty(); }
};

// One level of nesting, for as long as it lives.
class Nesting {
 public:
  Nesting(int& depth, std::size_t offset);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  int& depth_;
};

class Lexer {
 public:
  explicit Lexer(std::string_view source, int depth = 0);

  Lexeme next();

  [[nodiscard]] Nesting nest() { return {depth_, at_}; }
  [[nodiscard]] std::string_view source() const { return source_; }
  // Bash only warns about this.
  [[nodiscard]] bool left_document_open() const { return left_document_open_; }

 private:
  enum class Context { bare, double_quotes, document };

  struct PendingDocument {
    std::string delimiter;
    bool quoted = false, strips_tabs = false;
    std::shared_ptr<Word> body;
  };

  // What the earlier tokens of this command list mean for the next one.
  struct Line {
    std::string_view last_symbol;
    bool after_word = false, in_test = false, before_pattern = false, in_substitution = false;
    bool documents_due = false;
    std::list<PendingDocument> documents;
  };

  // These step over line continuations.
  [[nodiscard]] std::size_t skip_continuations(std::size_t at) const;
  [[nodiscard]] bool at_end() const { return skip_continuations(at_) >= source_.size(); }
  [[nodiscard]] char peek(int ahead = 0) const;
  char get();
  bool take(std::string_view text);
  [[noreturn]] void fail(std::string message) const;

  // lexer.cpp
  void read_token(Lexeme& lexeme);
  bool read_operator(Lexeme& lexeme);
  void note_word(Lexeme& lexeme);
  void read_document(Lexeme& lexeme);
  std::string read_document_line(const PendingDocument& document);
  void skip_blanks();
  void skip_comment();

  // words.cpp
  Word read_word();
  void read_piece(Word& word, Context context);
  void read_until(Word& word, std::string_view stops, Context context, std::string_view brackets = {});
  void read_group(Word& word, std::string_view brackets);
  std::string_view read_single_quotes(bool has_escapes);
  void read_dollar(Word& word, Context context);
  Part read_parameter(Context context);
  std::string read_name(bool braced);
  Part read_backquotes(Context context);
  Part read_substitution(Part::Kind kind);
  Part read_array();
  bool opens_arithmetic();
  Part read_arithmetic(std::string_view brackets);

  std::string_view source_;
  std::size_t at_ = 0;
  int depth_;
  std::size_t lookahead_left_;  // bounds the rescanning that telling "((" from "( (" takes
  bool left_document_open_ = false;
  Line line_;
};

// Reads the commands of a substitution, and its closing parenthesis.
Script parse_substitution(Lexer& lexer);
Parsed parse_all(Lexer& lexer);

bool is_name_character(char c);

bool is_assignment(const Word& word);

}  // namespace guardfuzz::shell::detail
