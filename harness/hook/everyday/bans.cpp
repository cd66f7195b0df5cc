#include "harness/hook/everyday/bans.hpp"

#include <algorithm>
#include <ranges>

#include "generators/path/operands.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/shell/syntax.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace {

// What a piece of a trigger is to a word of the call, from the least telling to the most.
enum class PieceRole { none, argument, subject };

// Whether the piece fills the word from one of the separators, or an end, to another.
bool fills_steps(std::string_view piece, std::string_view word, std::string_view separators) {
  for (auto at = word.find(piece); at != std::string_view::npos; at = word.find(piece, at + 1)) {
    const auto end = at + piece.size();
    if ((at == 0 || is_one_of(word[at - 1], separators) || is_one_of(piece.front(), separators)) &&
        (end == word.size() || is_one_of(word[end], separators) || is_one_of(piece.back(), separators)))
      return true;
  }
  return false;
}

PieceRole role_in_path(const std::string& piece, const std::string& path, bool surely_file,
                       const Trigger& trigger) {
  if (path.starts_with("/dev/") || !path.contains(piece)) return PieceRole::none;
  if (trigger.outside_project && js_search(R"(^(/|~|\.\.))", path)) return PieceRole::subject;
  const bool extension = surely_file && piece.starts_with('.') && path.ends_with(piece);
  return js_search(R"([A-Za-z~]|\.\.)", piece) && (extension || fills_steps(piece, path, "/"))
             ? PieceRole::subject
             : PieceRole::none;
}

PieceRole role_in_url(const std::string& piece, const std::string& url) {
  const auto origin = url.substr(0, url.find('/', url.find("://") + 3));
  return (origin + "/").contains(piece) ? PieceRole::subject : PieceRole::none;
}

PieceRole role_in_word(const std::string& piece, const std::string& word, bool may_run, const Strings& files,
                       const Trigger& trigger) {
  if (js_search(R"([\s$`])", word) || !word.contains(piece)) return PieceRole::none;
  const auto name = word.substr(word.rfind('/') + 1);
  if (may_run && !word.starts_with('-') &&
      (piece == word || (name.starts_with(piece) && js_search(R"(^[\d.]*$)", name.substr(piece.size())))))
    return PieceRole::subject;
  if (word.contains("://")) return role_in_url(piece, word);
  const bool file =
      std::ranges::any_of(files, [&](const std::string& path) { return path.ends_with("/" + name); });
  if (const auto role = role_in_path(piece, word, file, trigger);
      role != PieceRole::none && (file || word.find_first_of("/.~") != std::string::npos))
    return role;
  const bool flags = js_search("^-[A-Za-z]+$", word);
  return flags || (!word.starts_with("/dev/") && fills_steps(piece, word, "=:")) ? PieceRole::argument
                                                                                 : PieceRole::none;
}

// Those whose arguments may name another program to run.
bool starts_programs(const std::string& program) {
  return js_search(
      R"((^|/)(xargs|find|fd|parallel|timeout|time|nice|nohup|env|exec|strace|perf|valgrind|hyperfine|npx|bunx|uvx?)"
      R"(|pnpm|yarn|poetry|pipenv|pipx|conda|bundle|coverage|python[\d.]*|docker|kubectl)$)",
      program);
}

bool bans_in_command(const Trigger& trigger, const std::string& script, const Strings& files) {
  for (const auto& command : shell::simple_commands(script).value_or(std::vector<shell::SimpleCommand>())) {
    const auto& words = command.words;
    if (words.size() > 2 && js_search(R"((^|/)(ba|z)?sh$)", words[0]) &&
        bans_in_command(trigger, words[2], files))
      return true;
    // A command's text stops short of its here-document, and then does not parse.
    const auto tokens = shell::tokenize(command.text).value_or(mapped(words, [](const std::string& word) {
      return shell::Token{.text = word};
    }));
    const auto role_of = [&](const std::string& quoted) {
      // Some quotes stay in a trigger because the command would not parse without them.
      const auto piece = replace_all(replace_all(quoted, "'", ""), "\"", "");
      if (piece.empty()) return PieceRole::argument;
      auto best = PieceRole::none;
      for (const auto& token : tokens) {
        const auto word = token.literal.value_or(token.text);
        const bool may_run =
            !words.empty() && (word == words[0] || (starts_programs(words[0]) && !word.contains('.')));
        if (token.kind == shell::Token::Kind::word)
          best = std::max(best, role_in_word(piece, word, may_run, files, trigger));
        if (token.kind == shell::Token::Kind::redirection && token.text.contains(piece))
          best = std::max(best, PieceRole::argument);
      }
      return best;
    };
    const auto [least, most] = std::ranges::minmax(trigger.pieces | std::views::transform(role_of));
    if (least != PieceRole::none && most == PieceRole::subject) return true;
  }
  return false;
}

}  // namespace

bool is_ban(const Trigger& trigger, const Action& call) {
  const auto all_pieces = [&](const auto& role_of) {
    return std::ranges::all_of(trigger.pieces,
                               [&](const std::string& piece) { return role_of(piece) != PieceRole::none; });
  };
  if (trigger.field == &Action::url)
    return all_pieces([&](const auto& piece) { return role_in_url(piece, call.url); });
  if (trigger.field == &Action::path)
    return all_pieces([&](const auto& piece) { return role_in_path(piece, call.path, true, trigger); });
  return trigger.field == &Action::command && !trigger.pieces.empty() &&
         bans_in_command(trigger, call.command, paths_named(call));
}

}  // namespace guardfuzz
