#include "generators/discovery/code_tokens.hpp"
#include "generators/discovery/literal.hpp"
#include "oracle/pcre.hpp"

namespace guardfuzz::discovery {
namespace {

// Reads line by line what YAML, front matter and plain lists have in common: keys, items and indentation.
// Rule files often only look like YAML, and are read by the guard's own few lines, so nothing is rejected.
class OutlineReader {
 public:
  std::vector<Literal> read(std::string_view text) {
    bool front_matter = false;
    for (const auto& line : split(text, '\n')) {
      ++line_;
      if (trim(line) == "---") {
        if (front_matter) break;
        front_matter = line_ == 1;
      } else if (!trim(line).empty() && !trim(line).starts_with('#')) {
        read_line(line);
      }
    }
    return std::move(literals_);
  }

 private:
  struct Level {
    std::size_t indent = 0;
    std::string key;  // empty for an item of a list
    std::size_t line = 0;
  };

  void read_line(std::string_view line) {
    static const thread_local Pcre key(R"(^["']?([\w.-]+)["']?\s*(?::(?:\s+|$)|=\s+))");
    auto indent = line.find_first_not_of(" \t");
    auto rest = trim(line);
    const bool item = rest.starts_with("- ") || rest.starts_with("* ");
    while (!levels_.empty() &&
           levels_.back().indent >= indent + (item && !levels_.back().key.empty() ? 1 : 0))
      levels_.pop_back();
    if (item) {
      levels_.push_back({indent, "", line_});
      rest = trim(rest.substr(2));
      indent += 2;
    }
    if (const auto* found = key.search(rest)) {
      levels_.push_back({indent, std::string(rest.substr(found[2], found[3] - found[2])), line_});
      rest.remove_prefix(found[1]);
    }
    for (auto& value : values_in(rest)) add(std::move(value));
  }

  static Strings values_in(std::string_view text) {
    if (text.empty() || (text.size() <= 2 && is_one_of(text[0], "|>"))) return {};
    if (text.starts_with('`')) return {std::string(text.substr(1, text.find('`', 1) - 1))};
    if (text.starts_with('\'')) {
      const auto inside = replace_all(text.substr(1), "''", "\n");
      return {replace_all(inside.substr(0, inside.find('\'')), "\n", "'")};
    }
    const bool list =
        text.starts_with('[') && text.ends_with(']') && (text.contains(',') || text.size() == 2);
    if (text.starts_with('"') || ((list || text.starts_with('{')) && contains_any(text, {"\"", "'"}))) {
      Strings strings;
      for (auto& token : code_tokens(text, Language::data, 1)) {
        if (token.kind == CodeToken::Kind::string) strings.push_back(std::move(token.text));
      }
      return strings;
    }
    if (list) return split(replace_all(text.substr(1, text.size() - 2), ", ", ","), ',');
    return {std::string(trim(text.substr(0, text.find(" #"))))};
  }

  void add(std::string text) {
    if (text == "true" || text == "false") return;
    Literal literal{.text = std::move(text), .place = {.line = line_}, .role = Literal::Role::member};
    for (const auto& level : levels_) {
      literal.family += "." + level.key;
      if (!level.key.empty()) literal.name = level.key;
      if (level.key.empty() && literal.record == 0) literal.record = level.line;
    }
    if (levels_.empty()) literal.record = line_;
    // The conditions of a file that holds one rule belong together.
    if (literal.family.starts_with(".conditions")) literal.record = 0;
    literals_.push_back(std::move(literal));
  }

  std::size_t line_ = 0;
  std::vector<Level> levels_;
  std::vector<Literal> literals_;
};

}  // namespace

std::vector<Literal> outline_literals(std::string_view text) { return OutlineReader().read(text); }

}  // namespace guardfuzz::discovery
