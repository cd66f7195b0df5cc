#include <wordexp.h>

#include <algorithm>

#include "oracle/shell/syntax.hpp"
#include "oracle/shell/tree.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

// Only on plain words, which wordexp neither expands nor refuses.
void compare_with_wordexp(const std::string& text, const std::vector<shell::Token>& tokens) {
  if (text.find_first_of(std::string_view("$`~*?[#\n\0", 9)) != std::string::npos) return;
  if (text.contains("''") || text.contains("\"\"")) return;  // glibc makes empty quotes a word of their own
  wordexp_t words{};
  if (wordexp(text.c_str(), &words, WRDE_NOCMD) != 0) return;
  const Strings theirs(words.we_wordv, words.we_wordv + words.we_wordc);
  wordfree(&words);
  require(std::ranges::equal(tokens, theirs, {}, &shell::Token::literal), "wordexp finds the same words");
}

void check_tokens(std::string_view text, const std::vector<shell::Token>& tokens) {
  std::size_t end = 0;
  for (const auto& token : tokens) {
    require(token.offset >= end && text.substr(token.offset).starts_with(token.text), "tokens come in order");
    require(text.find_first_not_of(" \t\n\\", end) >= token.offset, "only white space lies between tokens");
    end = token.offset + token.text.size();
  }
  require(text.find_first_not_of(" \t\n\\", end) == std::string_view::npos, "the tokens reach the end");
}

}  // namespace

void shell_words(std::string_view input) {
  if (const auto tokens = shell::tokenize(input)) {
    check_tokens(input, *tokens);
    compare_with_wordexp(std::string(input), *tokens);
  }
  const auto quoted = shell::tokenize(shell_quote(input));
  require(quoted && quoted->size() == 1 && quoted->front().literal == input, "a quoted text reads as itself");

  const auto error = shell::parse(input).error;
  const auto commands = shell::simple_commands(input);
  require(commands.has_value() != error.has_value(), "there are commands or else an error");
  require(!error || (error->offset <= input.size() && !error->message.empty()),
          "an error has a place and a cause");
  const auto after_comment = shell::simple_commands("# '\n" + std::string(input));
  require(commands.has_value() == after_comment.has_value() &&
              (!commands || commands->size() == after_comment->size()),
          "a comment changes nothing");
}

}  // namespace guardfuzz::fuzzing
