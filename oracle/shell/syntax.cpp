#include "oracle/shell/syntax.hpp"

#include "oracle/shell/lexer.hpp"

namespace guardfuzz::shell {

std::optional<std::vector<Token>> tokenize(std::string_view command) {
  detail::Lexer lexer(command);
  std::vector<Token> tokens;
  try {
    for (auto lexeme = lexer.next(); !lexeme.is_end(); lexeme = lexer.next()) {
      if (lexer.left_document_open()) return std::nullopt;
      tokens.push_back({.kind = lexeme.kind,
                        .offset = lexeme.offset,
                        .text = std::string(command.substr(lexeme.offset, lexeme.end - lexeme.offset))});
      if (lexeme.kind == Token::Kind::word) tokens.back().literal = literal_value(lexeme.word);
      if (lexeme.kind == Token::Kind::here_document) tokens.back().literal = literal_value(*lexeme.document);
    }
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
  if (lexer.left_document_open()) return std::nullopt;
  return tokens;
}

}  // namespace guardfuzz::shell
