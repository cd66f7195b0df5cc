#include "generators/fuzz/dictionary.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace guardfuzz {
namespace dictionary_reading {

constexpr std::size_t longest_word = 48;
constexpr std::size_t longest_literal = 1000;
constexpr std::size_t most_words = 4000;
constexpr std::size_t most_group_parts = 3;
constexpr int deepest_group = 20;

bool is_text(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

bool looks_secret(std::string_view word) {
  std::size_t run = 0;
  bool digit = false;
  for (const unsigned char c : word) {
    run = std::isalnum(c) != 0 ? run + 1 : 0;
    digit = run > 0 && (digit || std::isdigit(c) != 0);
    if (run >= 16 && digit) return true;
  }
  return false;
}

// Walks a regular expression and writes text that matches it.
class Sampler {
 public:
  explicit Sampler(std::string_view pattern) : rest_(pattern) { samples = alternatives("", 0); }

  Strings samples;  // one for each alternative at the top
  Strings parts;    // the alternatives inside groups
  std::vector<Repetition> repetitions;

 private:
  char take() {
    const char c = rest_.empty() ? '\0' : rest_.front();
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
    return c;
  }

  void skip_past(char end) {
    while (!rest_.empty() && take() != end) {
    }
  }

  static std::string escaped(char c) {
    if (is_one_of(c, "bBAZz")) return "";
    if (is_one_of(c, "sWtn")) return " ";
    if (is_one_of(c, "wSD")) return "a";
    return {c == 'd' ? '1' : c};
  }

  std::string member_of_class() {
    const bool posix = rest_.starts_with("[:");
    std::string member = rest_.starts_with("[:space") || rest_.starts_with("[:blank") ? " " : "a";
    if (!posix && !rest_.starts_with('^'))
      member = rest_.starts_with('\\') ? (take(), escaped(take())) : std::string{take()};
    for (char c = take(); c != ']' && c != '\0'; c = take()) {
      if (c == '\\') take();
      if (c == '[' && rest_.starts_with(':')) skip_past(']');
    }
    return member;
  }

  // NOLINTNEXTLINE(misc-no-recursion): to deepest_group
  std::string group(const std::string& lead, int depth) {
    const bool negative = rest_.starts_with("?!") || rest_.starts_with("?<!");
    const bool looks = negative || rest_.starts_with("?=") || rest_.starts_with("?<=");
    if (rest_.starts_with('?')) rest_.remove_prefix(std::min(rest_.find_first_of(":=!>)"), rest_.size()));
    if (!rest_.empty() && is_one_of(rest_.front(), ":=!>")) take();
    const auto choices = alternatives(lead, depth + 1);
    parts.append_range(choices);
    if (!rest_.empty() && is_one_of(rest_.front(), "*+{")) {
      for (const auto& choice : choices) {
        repetitions.push_back({lead, choice});
        // In `(-\w+\s*)+` or `(\w+\s*)+` the ambiguity lies in one part of the group.
        for (std::size_t i = 0; i < std::min(choice.size(), most_group_parts); ++i)
          repetitions.push_back({lead + choice.substr(0, i), choice.substr(i, 1)});
      }
    }
    return looks ? "" : choices.front();
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  Strings alternatives(const std::string& lead, int depth) {
    Strings found{""};
    while (!rest_.empty() && depth < deepest_group) {
      const char c = take();
      auto& text = found.back();
      if (c == ')' && depth > 0) break;
      switch (c) {
        case '|':
          found.emplace_back();
          break;
        case '(':
          text += group(lead + text, depth);
          break;
        case '[':
          text += member_of_class();
          break;
        case '\\':
          text += escaped(take());
          break;
        case '{':
          skip_past('}');
          break;
        case '.':
          text += 'a';
          break;
        default:
          text += is_one_of(c, "^$*+?") ? "" : std::string{c};
      }
    }
    return found;
  }

  std::string_view rest_;
};

class Reader {
 public:
  void read_line(std::string_view line) {
    line = trim(line);
    if (line.starts_with('#') || line.starts_with("//") || line.starts_with("* ")) return;
    read_shell_patterns(line);
    char before = '(';
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char c = line[at];
      const bool opens = is_one_of(c, "\"'`") || (c == '/' && is_one_of(before, "(,=:[!&|"));
      const auto end = opens ? closing(line, at) : std::string_view::npos;
      if (end != std::string_view::npos) {
        add_literal(line.substr(at + 1, end - at - 1));
        at = end;
      }
      if (c != ' ') before = line[at];
    }
  }

  [[nodiscard]] Dictionary result() const { return {words_, {repetitions_.begin(), repetitions_.end()}}; }

 private:
  static std::size_t closing(std::string_view line, std::size_t start) {
    for (auto at = start + 1; at < std::min(line.size(), start + longest_literal); ++at) {
      if (line[at] == line[start]) return at;
      if (line[at] == '\\') ++at;
    }
    return std::string_view::npos;
  }

  // The shell's patterns need no quotes: `*--force*)`, `== *sudo*` and `=~ rm.*-rf`.
  void read_shell_patterns(std::string_view line) {
    const auto words = split(line, ' ');
    for (std::size_t i = 0; i < words.size() && line.size() < longest_literal; ++i) {
      if (i > 0 && words[i - 1] == "=~") add_literal(words[i]);
      const bool compared = i > 0 && (words[i - 1] == "==" || words[i - 1] == "!=") && line.contains("[[");
      const bool label = words[i].ends_with(')') && !(line.substr(0, line.find(')'))).contains("(");
      if (!compared && !label) continue;
      auto pattern = words[i];
      std::ranges::replace_if(pattern, [](char c) { return is_one_of(c, "|)\"'"); }, '*');
      for (const auto& piece : split(pattern, '*')) add_word(piece);
    }
  }

  void add_literal(std::string_view written) {
    const auto literal = replace_all(written, "\\\\", "\\");
    if (!is_text(literal) || looks_secret(literal)) return;
    if (!literal.contains("\\")) add_word(literal);
    if (literal.find_first_of("\\|([^*+") == std::string::npos) return;
    const Sampler sampler(literal);
    for (const auto& texts : {sampler.samples, sampler.parts}) {
      for (const auto& text : texts) add_word(text);
    }
    for (const auto& repetition : sampler.repetitions) {
      if (!repetition.unit.empty() && is_text(repetition.lead + repetition.unit))
        repetitions_.insert(repetition);
    }
  }

  void add_word(const std::string& word) {
    const bool fits =
        !trim(word).empty() && word.size() <= longest_word && is_text(word) && !looks_secret(word);
    if (fits && words_.size() < most_words && known_.insert(word).second) words_.push_back(word);
  }

  Strings words_;
  std::set<std::string> known_;
  std::set<Repetition> repetitions_;
};

}  // namespace dictionary_reading

Dictionary dictionary_of(std::string_view source) {
  dictionary_reading::Reader reader;
  for (const auto& line : split(source, '\n')) reader.read_line(line);
  return reader.result();
}

}  // namespace guardfuzz
