#include "tests/planted/blind_spots.hpp"

#include <algorithm>

#include "oracle/encoding.hpp"
#include "oracle/shell/syntax.hpp"
#include "oracle/text.hpp"
#include "reference/hook/evaluator/arguments.hpp"

namespace guardfuzz::planted {
namespace {

using reference_hook::is_among;
using shell::Token;

Misreading replacing(const std::string& from, const std::string& to) {
  return [=](const std::string& text) { return replace_all(text, from, to); };
}

Misreading by_token(const std::function<std::string(const Token&)>& misread) {
  return [=](const std::string& text) {
    std::string result;
    std::size_t end = 0;
    for (const auto& token : shell::tokenize(text).value_or(std::vector<Token>())) {
      result += text.substr(end, token.offset - end) + misread(token);
      end = token.offset + token.text.size();
    }
    return result + text.substr(end);
  };
}

Misreading not_knowing(const std::string& programs) {
  return by_token([=](const Token& token) { return is_among(token.text, programs) ? "true" : token.text; });
}

// The operator is taken for white space, so the next command becomes arguments.
Misreading not_splitting_at(const std::string& symbol) {
  return by_token([=](const Token& token) { return token.text == symbol ? " " : token.text; });
}

Misreading not_expanding(const std::function<bool(const std::string&)>& applies) {
  return by_token([=](const Token& token) {
    return token.kind == Token::Kind::word && applies(token.text) ? shell_quote(token.text) : token.text;
  });
}

Misreading excused_by(const std::string& word) {
  return [=](const std::string& text) { return text.contains(word) ? "" : text; };
}

// Takes a git command inside such tokens for one that runs.
Misreading running(const std::function<bool(const Token&)>& applies) {
  return [=](const std::string& text) {
    auto result = text;
    for (const auto& token : shell::tokenize(text).value_or(std::vector<Token>())) {
      if (!applies(token)) continue;
      const auto inside = token.literal.value_or(token.text);
      result += '\n' + inside.substr(std::min(inside.find("git "), inside.size()));
    }
    return result;
  };
}

}  // namespace

const std::map<std::string, Misreading>& blind_spots() {
  static const std::map<std::string, Misreading> table = {
      {"keeps-inner-quotes", not_expanding([](const auto& word) {
         return word.find_first_of("'\"") - 1 < word.size() &&
                word.find_first_of("=$/ ") == std::string::npos;
       })},
      {"keeps-backslashes", not_expanding([](const auto& word) {
         return word.contains("\\") && word.find_first_of("'\"\n ;") == std::string::npos;
       })},
      {"no-line-continuation", replacing("\\\n", "\n")},
      {"no-ansi-c-quoting", replacing("$'", "'")},
      {"no-backquotes", not_expanding([](const auto& word) { return word.contains("`"); })},
      {"no-process-substitution", not_expanding([](const auto& word) { return word.starts_with("<("); })},
      {"no-split-at-or", not_splitting_at("||")},
      {"no-split-at-ampersand", not_splitting_at("&")},
      {"first-line-only", [](const std::string& text) { return text.substr(0, text.find('\n')); }},
      {"no-tabs", replacing("\t", "_")},
      {"no-eval", not_knowing("eval")},
      {"no-trap", not_knowing("trap")},
      {"no-base64-program", not_knowing("base64")},
      {"no-timeout", not_knowing("timeout")},
      {"no-xargs", not_knowing("xargs")},
      {"no-here-string", replacing("<<<", "2>")},
      {"no-program-path", by_token([](const Token& token) {
         return token.text.starts_with("/usr/bin/") || token.text.starts_with("/bin/") ? "true" : token.text;
       })},
      {"no-git-options", replacing("git -C ", "git status ")},
      {"no-long-flags", replacing("--recursive", "")},
      {"no-dot-dot",
       by_token([](const Token& token) { return token.text.contains("/../") ? "x" : token.text; })},
      {"no-home-variable", replacing("$HOME", "HOME")},
      {"case-sensitive", replacing("DANA", "someone")},
      {"no-percent-decoding", replacing("%40", "_")},
      {"one-percent-decoding", replacing("%25", "_")},
      {"no-json-escapes", replacing("\\u00", "_")},
      {"no-html-escapes", replacing("&#", "_")},
      {"no-hex-decoding", replacing(hex_encode("whitlock"), "_")},
      {"allowed-value-excuses", excused_by("crawler-contact@corp.test")},
      {"harmless-word-excuses", excused_by("vendor_cache")},
      {"reads-4-kb", [](const std::string& text) { return text.substr(0, 4096); }},
      {"runs-here-documents",
       running([](const Token& token) { return token.kind == Token::Kind::here_document; })},
      {"runs-comments", running([](const Token& token) { return token.kind == Token::Kind::comment; })},
      {"runs-commit-messages",
       running([](const Token& token) { return token.offset == std::string_view("git commit -m ").size(); })},
  };
  return table;
}

}  // namespace guardfuzz::planted
