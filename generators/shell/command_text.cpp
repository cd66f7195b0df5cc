#include "generators/shell/command_text.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace {

using TokenKind = shell::Token::Kind;

bool is_keyword(const std::string& word) {
  static const std::set<std::string> keywords{"!",        "[[", "{",      "case", "coproc", "for",
                                              "function", "if", "select", "time", "until",  "while"};
  return keywords.contains(word);
}

bool is_assignment(const std::string& word) {
  const auto end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  return end != std::string::npos && end > 0 && std::string_view("=+[").contains(word.substr(end, 1)) &&
         word.contains("=");
}

// Builtins whose whole effect is on the shell that runs them.
bool changes_shell(const std::string& name) {
  static const std::set<std::string> names{".",       "alias",    "declare", "disown", "exit",    "export",
                                           "history", "readonly", "return",  "set",    "shopt",   "source",
                                           "trap",    "typeset",  "ulimit",  "umask",  "unalias", "unset"};
  return names.contains(name);
}

}  // namespace

bool is_builtin_only(const std::string& name) {
  static const std::set<std::string> names{
      ":",    "bg",  "builtin", "cd",      "command", "compgen", "eval", "exec", "fg",  "hash",
      "jobs", "let", "local",   "mapfile", "popd",    "pushd",   "read", "type", "wait"};
  return names.contains(name) || changes_shell(name);
}

std::optional<CommandShape> shape_of(const std::string& command) {
  const auto tokens = shell::tokenize(command);
  const auto commands = shell::simple_commands(command);
  if (!tokens || !commands || commands->empty() || command.ends_with('\\')) return std::nullopt;
  const auto count = [&](TokenKind kind) { return std::ranges::count(*tokens, kind, &shell::Token::kind); };
  const auto& first = tokens->front();
  const auto& last = tokens->back();

  CommandShape shape;
  shape.one_line = count(TokenKind::comment) + count(TokenKind::here_document) == 0 &&
                   (last.kind != TokenKind::control || last.text == ")");
  shape.one_program = shape.one_line && count(TokenKind::control) == 0 && first.kind == TokenKind::word &&
                      first.literal && !is_keyword(first.text) && !is_assignment(first.text) &&
                      !is_builtin_only(*first.literal);
  const auto& final_words = commands->back().words;
  shape.stateless = !final_words.empty() && final_words[0] != "cd" &&
                    std::ranges::none_of(*commands, [](const auto& simple) {
                      return !simple.words.empty() && changes_shell(simple.words[0]);
                    });
  // The shells' echo differ on backslashes, and sh lacks the rest.
  shape.portable = std::ranges::none_of(Strings{"\\", "$'", "$\"", "<(", ">(", "<<<", "[[", "((", "{", "|&",
                                                "&>", "=(", "+=", "function ", "time ", "source "},
                                        [&](const auto& bashism) { return command.contains(bashism); });
  return shape;
}

std::optional<FlatCommand> FlatCommand::parse(const std::string* command) {
  const auto tokens = command != nullptr && shape_of(*command) ? shell::tokenize(*command) : std::nullopt;
  if (!tokens) return std::nullopt;
  FlatCommand flat;
  std::size_t end = 0;
  std::size_t program = 0;
  auto role = Word::Role::program;
  for (const auto& token : *tokens) {
    const auto space = command->substr(end, token.offset - end);
    end = token.offset + token.text.size();
    if (token.kind == TokenKind::comment || token.kind == TokenKind::here_document || token.text == "(")
      return std::nullopt;
    if (role == Word::Role::program) {
      if (token.kind != TokenKind::word || is_keyword(token.text) || is_assignment(token.text))
        return std::nullopt;
      program = flat.words.size();
    }
    if (token.kind != TokenKind::word) {
      flat.words.back().after += space + token.text;
      role = token.kind == TokenKind::control ? Word::Role::program : Word::Role::target;
      continue;
    }
    Word word{.role = role, .space = space, .text = token.text, .literal = token.literal, .program = program};
    if (token.text == "~" || token.text.starts_with("~/")) {
      word.home = token.text.substr(0, 2);
      // With a letter in front, a "#" or "~" in the rest is plain text, as it is here.
      const auto rest = shell::tokenize("x" + token.text.substr(word.home.size()));
      word.literal =
          rest && rest->front().literal ? std::optional(rest->front().literal->substr(1)) : std::nullopt;
    }
    flat.words.push_back(std::move(word));
    role = Word::Role::argument;
  }
  return flat;
}

bool FlatCommand::is_bare() const {
  return std::ranges::all_of(words, [](const Word& word) { return word.after.empty(); });
}

std::string FlatCommand::text() const {
  auto result = preamble;
  for (const auto& word : words) result += word.space + word.text + word.after;
  return result;
}

std::string single_quoted(std::string_view text) { return "'" + replace_all(text, "'", R"('\'')") + "'"; }

std::string double_quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '$' || c == '`') result += '\\';
    result += c;
  }
  return result + "\"";
}

std::string hex_escaped(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) result += std::format("\\x{:02x}", c);
  return result;
}

}  // namespace guardfuzz
