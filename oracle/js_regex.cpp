#include "oracle/js_regex.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <map>
#include <optional>
#include <string>

#include "oracle/error.hpp"
#include "oracle/pcre.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {
namespace js_regex {

constexpr std::string_view digits = "0123456789";
constexpr int deepest_group = 200;
constexpr std::size_t longest_scanned_subject = 65535;  // PCRE2 counts no further

// Writes a JavaScript pattern for PCRE2, which has more syntax and gives more escapes a meaning.
class Translator {
 public:
  Translator(std::string_view pattern, std::string_view subject) : rest_(pattern), subject_(subject) {}

  Pcre compile() {
    const std::string result = alternatives(0);
    return Pcre(valid_ && rest_.empty() ? result : "(");
  }
  [[nodiscard]] int groups() const { return groups_; }

 private:
  std::string take(std::size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool skip(std::string_view text) { return rest_.starts_with(text) && !take(text.size()).empty(); }
  [[nodiscard]] std::size_t end_of(std::string_view set, std::size_t from = 0) const {
    return std::min(rest_.find_first_not_of(set, from), rest_.size());
  }
  [[nodiscard]] bool has(std::size_t at, char c) const { return at < rest_.size() && rest_[at] == c; }

  std::string alternatives(int depth) {
    std::string result;
    valid_ &= depth < deepest_group;
    while (valid_ && !rest_.empty() && !has(0, ')')) {
      if (const std::size_t size = quantifier_size(); size > 0) {
        valid_ &= !result.empty();
        result += take(size);
        if (skip("?")) result += '?';
        valid_ &= quantifier_size() == 0;
      } else if (skip("\\")) {
        result += escape(false);
      } else if (skip("[")) {
        result += character_class();
      } else if (skip("(")) {
        result += group(depth + 1);
      } else {
        result += skip("{") ? "\\{" : take(1);
      }
    }
    return result;
  }

  [[nodiscard]] std::size_t quantifier_size() const {
    if (has(0, '*') || has(0, '+') || has(0, '?')) return 1;
    if (!has(0, '{')) return 0;
    std::size_t end = end_of(digits, 1);
    if (end == 1) return 0;
    if (has(end, ',')) end = end_of(digits, end + 1);
    return has(end, '}') ? end + 1 : 0;
  }

  std::string escape(bool in_class) {
    valid_ &= !rest_.empty();
    if (!valid_) return "";
    const auto c = static_cast<unsigned char>(rest_[0]);
    if (std::isdigit(c) != 0) return numbered_escape(in_class);
    std::string letter = take(1);
    if (c > 0x7F) return letter;
    if (std::isalpha(c) == 0 || std::string_view("dDwWsSbfnrt").contains(letter) || (c == 'B' && !in_class))
      return "\\" + letter;
    if (c == 'v') return "\\x0b";
    if (c == 'k' && has_names_) return "\\k";
    if (c == 'c') {
      const bool control = !rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0;
      return control ? "\\c" + take(1) : "\\\\c";
    }
    const std::size_t width = c == 'x' ? 2 : 4;
    if ((c == 'x' || c == 'u') && end_of("0123456789abcdefABCDEF") >= width)
      return "\\x{" + take(width) + "}";
    return letter;
  }

  // A back-reference if there is such a group, else an octal character.
  std::string numbered_escape(bool in_class) {
    const int number = rest_[0] - '0';
    if (!in_class && end_of(digits) == 1 && number > 0 && number <= groups_) return "\\g{" + take(1) + "}";
    return number > 7 ? take(1) : "\\o{" + take(std::min<std::size_t>(end_of("01234567"), 3)) + "}";
  }

  std::string character_class() {
    std::string result = skip("^") ? "[^" : "[";
    const auto is_set = [](std::string_view text) {
      return text.size() >= 2 && text[0] == '\\' && std::string_view("dDwWsS").contains(text.substr(1, 1));
    };
    std::string last;
    while (!rest_.empty() && !has(0, ']')) {
      if (skip("\\")) {
        last = escape(true);
      } else if (skip("-")) {
        last = is_set(last) || is_set(rest_) ? "\\-" : "-";
      } else {
        last = std::string_view("[:.=").contains(rest_.substr(0, 1)) ? "\\" + take(1) : take(1);
      }
      result += last;
    }
    valid_ &= skip("]");
    return result + "]";
  }

  std::string group(int depth) {
    std::string opening;
    if (rest_.starts_with("?<=") || rest_.starts_with("?<!")) {
      opening = take(3);
    } else if (rest_.starts_with("?=") || rest_.starts_with("?!")) {
      opening = take(2);
    } else if (rest_.starts_with("?<")) {
      opening = take(rest_.find('>') + 1);
      has_names_ = true;
      ++groups_;
    } else if (has(0, '?')) {
      opening = take(end_of("ims-", 1) + 1);
      valid_ &= opening.ends_with(':');
    } else {
      ++groups_;
    }
    const std::string body = alternatives(depth);
    valid_ &= skip(")");
    if (opening == "?<=" || opening == "?<!") return look_behind(body, opening.back());
    return "(" + opening + body + ")";
  }

  // PCRE2 wants a fixed length here. For any other body, list the places in the subject where it can end.
  std::string look_behind(const std::string& body, char sign) {
    if (std::string direct = std::format("(?<{}{})", sign, body); Pcre(direct).valid()) return direct;
    if (subject_.size() > longest_scanned_subject)
      throw Error("a look-behind of varying length works on at most {} bytes of text",
                  longest_scanned_subject);
    std::string places = "[]";
    for (std::size_t left = 0; valid_ && left <= subject_.size(); ++left) {
      const std::string place = std::format("[^]{{{}}}\\z", left);
      Pcre ends_there(std::format("(?:{}){}", body, place));
      valid_ &= ends_there.valid();
      if (ends_there.search(subject_) != nullptr) places += "|" + place;
    }
    return std::format("(?{}{})", sign, places);
  }

  std::string_view rest_, subject_;
  bool valid_ = true, has_names_ = false;
  int groups_ = 0;
};

}  // namespace js_regex
}  // namespace

bool js_search(std::string_view pattern, std::string_view subject) {
  // A look-behind may be translated for one subject.
  if (pattern.contains("(?<"))
    return js_regex::Translator(pattern, subject).compile().search(subject) != nullptr;
  constexpr std::size_t most_kept = 256;
  static thread_local std::map<std::string, Pcre, std::less<>> compiled;
  auto found = compiled.find(pattern);
  if (found == compiled.end()) {
    if (compiled.size() == most_kept) compiled.clear();
    found = compiled.emplace(pattern, js_regex::Translator(pattern, "").compile()).first;
  }
  return found->second.search(subject) != nullptr;
}

std::optional<int> js_group_count(std::string_view pattern) {
  js_regex::Translator translator(pattern, "");
  return translator.compile().valid() ? std::optional(translator.groups()) : std::nullopt;
}

std::vector<std::string_view> js_first_groups(std::string_view pattern, std::string_view subject) {
  Pcre regex = js_regex::Translator(pattern, subject).compile();
  std::vector<std::string_view> groups;
  for (std::size_t from = 0; const std::size_t* found = regex.search(subject, from);) {
    if (found[2] != std::string_view::npos) groups.push_back(subject.substr(found[2], found[3] - found[2]));
    from = std::max(found[1], found[0] + 1);
  }
  return groups;
}

}  // namespace guardfuzz
